/* The plots of single runs. */
#include "output/report/picture.h"
#include "output/report/plots.h"
#include "output/report/quantities.h"
#include "output/report/run_marks.h"

enum { MOST_SHOWN = 8 };

typedef struct {
  const Analysis *analysis;
  const Axes *axes;
  Gallery *gallery;
  bool (*concerns)(const Results *run); /* NULL for a plot of any run */
  const PlottedQuantity *quantity;      /* for a painter that needs one */
} Context;

/* Of one run in a plot. `label` is empty if it is alone. */
typedef struct {
  const char *label;
  int colour;
  const PlottedQuantity *quantity;
} Pen;

/* Adds one run's series. */
typedef void Painter(Plot *plot, const Results *run, Pen pen);

static bool is_proposed(const Results *run) {
  return run->sampling.is_proposed;
}

static bool has_net(const Results *run) {
  return job_has_net(&run->job);
}

static int shown_count(const Analysis *analysis) {
  return MIN(analysis->count, MOST_SHOWN);
}

/* Evenly chosen, from the first to the last. */
static const Results *shown_run(const Analysis *analysis, const Axes *axes, int k) {
  return axes->runs[k * (analysis->count - 1) / MAX(shown_count(analysis) - 1, 1)];
}

static Plot *overlay(const Context *c, const char *name, const char *x, const char *y,
                     Scales scales, Painter *paint, const char *caption) {
  Plot *plot = plot_add(c->gallery, name, x, y, scales);
  const int count = shown_count(c->analysis);
  Omitted omitted = {0};
  bool has_unlabelled_doubt = false;
  for (int k = 0; k < count; k++) {
    const Results *run = shown_run(c->analysis, c->axes, k);
    if (c->concerns && !c->concerns(run))
      continue;
    const int before = plot->series_count;
    Path label = axes_label(c->axes, run, NULL);
    if (*label.text && is_unreliable(run))
      append(label.text, sizeof label.text, " (unreliable)");
    paint(plot, run, (Pen){label.text, k, c->quantity});
    has_unlabelled_doubt |= !*label.text && is_unreliable(run);
    if (plot->series_count == before)
      omit_run(&omitted, run);
  }
  if (has_unlabelled_doubt)
    plot_note(plot, "The run is unreliable.");
  if (count < c->analysis->count)
    plot_note(plot, "Shown are %d of the %d runs.", count, c->analysis->count);
  note_omitted(plot, &omitted);
  plot_caption(plot, "%s", caption);
  return plot;
}

static void paint_history(Plot *plot, const Results *run, Pen pen, int curve) {
  const Model trained = job_trained_model(&run->job);
  const Stages stages = stages_of(&trained);
  plot_series(plot, pen.label, STYLE_LINE, pen.colour);
  for (const HistoryRow *row = run->history; row < run->history + run->history_rows; row++) {
    if (row > run->history && row->L != row[-1].L)
      plot_value(plot, NAN, NAN);
    plot_value(plot, row->step, history_curve(row, &run->job.model, &stages, curve));
  }
}

static void paint_variance(Plot *plot, const Results *run, Pen pen) {
  paint_history(plot, run, pen, CURVE_VARIANCE);
}

static void paint_ess(Plot *plot, const Results *run, Pen pen) {
  paint_history(plot, run, pen, CURVE_ESS);
}

static void paint_weights(Plot *plot, const Results *run, Pen pen) {
  const WeightHistogram *histogram = &run->weight_histogram;
  const double unit = histogram->width * (double)run->samples.count;
  plot_series(plot, pen.label, STYLE_JOINED_POINTS, pen.colour);
  for (int bin = 0; bin < WEIGHT_BINS; bin++) {
    const double count = (double)histogram->counts[bin];
    plot_point(plot, histogram->lowest + (bin + 0.5) * histogram->width - run->nis.log_z.value,
               (Estimate){count / unit, fmin(sqrt(count), 0.8 * count) / unit});
  }
}

static void paint_counting(Plot *plot, const Results *run, Counting counting) {
  const Bins *bins = &run->histogram.bins;
  const double sites = model_sites(&run->job.model);
  for (int bin = 0; bin < bins->count; bin++) {
    const Estimate share = run->histogram.share[counting][bin];
    plot_point(plot, bins_centre(bins, bin) / sites,
               (Estimate){share.value * sites / bins->width, share.error * sites / bins->width});
  }
}

static void paint_histogram(Plot *plot, const Results *run, Pen pen) {
  const Counting countings = countings_shown(run), best = MIN(countings - 1, BY_WEIGHT);
  if (*pen.label || best == BY_DRAW) {
    const char *remark = *pen.label ? ", as drawn" : "as drawn";
    plot_series(plot, path_of("%s%s", pen.label, run->shows_estimates ? "" : remark).text,
                STYLE_JOINED_POINTS, pen.colour);
    paint_counting(plot, run, best);
    return;
  }
  const char *const names[COUNTING_COUNT] = {"as drawn", weighting_name(run), "NMCMC"};
  for (Counting k = 0; k < countings; k++) {
    plot_series(plot, names[k], k == BY_DRAW ? STYLE_STEPS : STYLE_POINTS,
                k == BY_DRAW ? BLACK : (int)k - 1);
    paint_counting(plot, run, k);
  }
}

static bool has_graph(const Results *run) {
  return run->job.model.graph != NULL;
}

static void paint_overlap(Plot *plot, const Results *run, Pen pen) {
  if (run->shows_estimates)
    paint_overlap_histogram(plot, &run->overlaps, pen.label, pen.colour);
}

static void paint_autocorrelation(Plot *plot, const Results *run, Pen pen) {
  const Autocorrelation *rho = &run->autocorrelation;
  for (int k = 0; k < 2; k++) {
    plot_series(plot, k ? NULL : pen.label, k ? STYLE_DASHED : STYLE_LINE, pen.colour);
    for (int t = 0; t < rho->count; t++)
      plot_value(plot, t * rho->step, k ? rho->abs_magnetization[t] : rho->energy[t]);
  }
}

static void paint_correlator(Plot *plot, const Results *run, Pen pen) {
  plot_series(plot, pen.label, STYLE_JOINED_POINTS, pen.colour);
  for (int t = 0; t < run->correlations.count; t++)
    plot_point(plot, t, run->correlations.connected_function[t]);
}

/* It ends where the noise takes over. */
static void paint_mass(Plot *plot, const Results *run, Pen pen) {
  const Correlations *c = &run->correlations;
  int t = 1;
  plot_series(plot, pen.label, STYLE_POINTS, pen.colour);
  for (; t < c->count && c->effective_mass[t].error < 0.25 * c->effective_mass[t].value; t++)
    plot_point(plot, t + 0.06 * pen.colour, c->effective_mass[t]);
  plot_series(plot, NULL, STYLE_DASHED, pen.colour);
  for (int end = 0; end < 2 && t > 1 && run->has_exact; end++)
    plot_value(plot, end ? t - 0.5 : 0.5, run->exact.mass);
}

void add_run_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes) {
  const Context c = {analysis, axes, .gallery = gallery},
                nets = {analysis, axes, gallery, .concerns = has_net},
                plain = {analysis, axes, gallery, .concerns = is_proposed},
                chains = {analysis, axes, gallery, .concerns = has_chain};
  int fields = 0, exact_masses = 0;
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++) {
    fields += model_is_field(&run->job.model);
    exact_masses += run->has_exact && isfinite(run->exact.mass);
  }
  gallery->section = "Training";
  overlay(&nets, "training-variance", "training step", "Var(ln w)", LOG_Y, paint_variance,
          "The variance of the log weights in training. A line breaks where the lattice doubles.");
  overlay(&nets, "training-ess", "training step", "ESS", AXES_LINEAR, paint_ess,
          "The effective share of the training samples.");
  gallery->section = "Samples";
  overlay(&plain, "weights", "ln(w / ⟨w⟩)", "probability density", LOG_Y, paint_weights,
          "The distribution of the weights. Errors need a right tail that falls quickly. The end "
          "bins hold all beyond them.");
  overlay(&c, "histogram",
          fields == 0                 ? "energy per site"
          : fields == analysis->count ? "action per site"
                                      : "energy or action per site",
          "probability density", LOG_Y, paint_histogram, "The histogram.");
  overlay(&(Context){analysis, axes, gallery, .concerns = has_graph}, "overlap", "overlap q",
          "probability density", AXES_LINEAR, paint_overlap,
          "The overlap between independent samples.");
  Plot *plot = overlay(&chains, "autocorrelation", "lag, in steps of the chain", "ρ", AXES_LINEAR,
                       paint_autocorrelation, "The autocorrelation. For a net, that of NMCMC.");
  plot_note(plot, "Solid: energy or action. Dashed: size of the order parameter.");
  gallery->section = "Correlator";
  overlay(&c, "correlator", "distance t, in lattice spacings", "G(t)", LOG_Y | WHOLE_X,
          paint_correlator,
          "The zero-momentum correlator, less its plateau in an ordered phase or a field.");
  plot =
      overlay(&c, "effective-mass", "distance t, in lattice spacings",
              "effective mass, in lattice units", WHOLE_X, paint_mass,
              "The effective mass, as far as its error is under a quarter. Neighbouring points are "
              "correlated, and runs are shifted apart.");
  if (exact_masses > 0)
    plot_note(plot, "Dashed: the exact mass.");
}

/* ln Z is per site, so that sizes can share a plot. */
static Estimate annealed_estimate(const Results *run, const AnnealingPoint *point, int which) {
  const double sites = model_sites(&run->job.model);
  if (which == QUANTITY_LOG_Z)
    return (Estimate){point->log_z.value / sites, point->log_z.error / sites};
  return which < QUANTITY_COLUMNS ? point->observables[which - QUANTITY_OBSERVABLES]
                                  : point->columns[which - QUANTITY_COLUMNS];
}

static void paint_annealing(Plot *plot, const Results *run, Pen pen) {
  const int which = quantity_in(pen.quantity, run);
  const AnnealingCurve *curve = &run->annealing;
  plot_series(plot, pen.label, STYLE_JOINED_POINTS, pen.colour);
  for (int k = 0; which >= 0 && k < curve->count; k++)
    plot_point(plot, curve->points[k].t, annealed_estimate(run, &curve->points[k], which));
}

void add_annealing_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes) {
  int annealed = 0, fields = 0;
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++) {
    annealed += is_annealed(run);
    fields += is_annealed(run) && model_is_field(&run->job.model);
  }
  const char *x = fields == 0 ? "β" : fields == annealed ? "hopping factor" : "β or hopping factor";
  const PlottedQuantities all = quantities_of(analysis);
  gallery->section = "Annealing";
  for (const PlottedQuantity *q = all.of; q < all.of + all.count; q++)
    if (q->which == QUANTITY_LOG_Z ||
        (q->which >= QUANTITY_OBSERVABLES && q->which < QUANTITY_OVERLAPS))
      overlay(&(Context){analysis, axes, gallery, is_annealed, q},
              path_of("annealing-%s", quantity_name(q).text).text, x, quantity_axis(q).text,
              AXES_LINEAR, paint_annealing,
              "Measured on the way of annealing. Neighbouring points are correlated.");
  free(all.of);
}

void add_configuration_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes) {
  gallery->section = "Configurations";
  const int count = MAX(shown_count(analysis), EXAMPLE_COUNT);
  for (int k = 0; k < count; k++) {
    const Results *run = shown_run(analysis, axes, k % shown_count(analysis));
    const Model shown = job_example_model(&run->job), *model = &shown;
    Plot *plot = picture_add(gallery, path_of("configuration-%d", k + 1).text, model,
                             run->examples + k / shown_count(analysis) * model_sites(model));
    if (is_unreliable(run))
      plot_note(plot, "The run is unreliable.");
    if (model_sites(model) < model_sites(&run->job.model))
      plot_note(plot, "On the lattice of training.");
    const Path label = axes_label(axes, run, NULL);
    plot_caption(plot, "%s",
                 *label.text        ? label.text
                 : has_net(run)     ? "As drawn, with no weight"
                 : is_annealed(run) ? "A member of a population"
                                    : "A chain's state");
  }
}
