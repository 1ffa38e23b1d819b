/* The plots of single runs. */
#include "output/report/plots.h"
#include "output/report/run_marks.h"

enum { MOST_SHOWN = 8 };

typedef struct {
  const Analysis *analysis;
  const Axes *axes;
  Gallery *gallery;
  bool is_for_nets; /* the plot says nothing of Markov chains */
} Context;

/* Adds one run's series. `label` is empty if it is alone. */
typedef void Painter(Plot *plot, const Results *run, const char *label, int colour);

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
    if (c->is_for_nets && run->job.chain)
      continue;
    const int before = plot->series_count;
    Path label = axes_label(c->axes, run, NULL);
    if (*label.text && is_unreliable(run))
      append(label.text, sizeof label.text, " (unreliable)");
    paint(plot, run, label.text, k);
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

static void paint_history(Plot *plot, const Results *run, const char *label, int colour,
                          int curve) {
  plot_series(plot, label, STYLE_LINE, colour);
  for (const HistoryRow *row = run->history; row < run->history + run->history_rows; row++) {
    if (row > run->history && row->L != row[-1].L)
      plot_value(plot, NAN, NAN);
    plot_value(plot, row->step, history_curve(row, run->job.model.beta, curve));
  }
}

static void paint_variance(Plot *plot, const Results *run, const char *label, int colour) {
  paint_history(plot, run, label, colour, CURVE_VARIANCE);
}

static void paint_ess(Plot *plot, const Results *run, const char *label, int colour) {
  paint_history(plot, run, label, colour, CURVE_ESS);
}

static void paint_weights(Plot *plot, const Results *run, const char *label, int colour) {
  const WeightHistogram *histogram = &run->weight_histogram;
  const double unit = histogram->width * (double)run->samples.count;
  plot_series(plot, label, STYLE_JOINED_POINTS, colour);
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

static void paint_histogram(Plot *plot, const Results *run, const char *label, int colour) {
  const bool weighted = run->shows_estimates && !run->job.chain;
  if (*label || !weighted) {
    plot_series(plot,
                path_of("%s%s", label,
                        run->shows_estimates ? ""
                        : *label             ? ", as drawn"
                                             : "as drawn")
                    .text,
                STYLE_JOINED_POINTS, colour);
    paint_counting(plot, run, weighted ? BY_WEIGHT : BY_DRAW);
    return;
  }
  static const char *const names[COUNTING_COUNT] = {"as drawn", "NIS", "NMCMC"};
  for (Counting k = 0; k < COUNTING_COUNT; k++) {
    plot_series(plot, names[k], k == BY_DRAW ? STYLE_STEPS : STYLE_POINTS,
                k == BY_DRAW ? BLACK : (int)k - 1);
    paint_counting(plot, run, k);
  }
}

static void paint_autocorrelation(Plot *plot, const Results *run, const char *label, int colour) {
  const Autocorrelation *rho = &run->autocorrelation;
  for (int k = 0; k < 2; k++) {
    plot_series(plot, k ? NULL : label, k ? STYLE_DASHED : STYLE_LINE, colour);
    for (int t = 0; t < rho->count; t++)
      plot_value(plot, t * rho->step, k ? rho->abs_magnetization[t] : rho->energy[t]);
  }
}

static void paint_correlator(Plot *plot, const Results *run, const char *label, int colour) {
  plot_series(plot, label, STYLE_JOINED_POINTS, colour);
  for (int t = 0; t < run->correlations.count; t++)
    plot_point(plot, t, run->correlations.connected_function[t]);
}

/* It ends where the noise takes over. */
static void paint_mass(Plot *plot, const Results *run, const char *label, int colour) {
  const Correlations *c = &run->correlations;
  int t = 1;
  plot_series(plot, label, STYLE_POINTS, colour);
  for (; t < c->count && c->effective_mass[t].error < 0.25 * c->effective_mass[t].value; t++)
    plot_point(plot, t + 0.06 * colour, c->effective_mass[t]);
  plot_series(plot, NULL, STYLE_DASHED, colour);
  for (int end = 0; end < 2 && t > 1 && run->has_exact && model_is_field(&run->job.model); end++)
    plot_value(plot, end ? t - 0.5 : 0.5, run->exact.mass);
}

void add_run_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes) {
  const Context c = {analysis, axes, gallery, false}, nets = {analysis, axes, gallery, true};
  int fields = 0, exact_fields = 0;
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++) {
    fields += model_is_field(&run->job.model);
    exact_fields += model_is_field(&run->job.model) && run->has_exact;
  }
  gallery->section = "Training";
  overlay(&nets, "training-variance", "training step", "Var(ln w)", LOG_Y, paint_variance,
          "The variance of the log weights in training. A line breaks where the lattice doubles.");
  overlay(&nets, "training-ess", "training step", "ESS", AXES_LINEAR, paint_ess,
          "The effective share of the training samples.");
  gallery->section = "Samples";
  overlay(&nets, "weights", "ln(w / ⟨w⟩)", "probability density", LOG_Y, paint_weights,
          "The distribution of the weights. Errors need a right tail that falls quickly. The end "
          "bins hold all beyond them.");
  overlay(&c, "histogram",
          fields == 0                 ? "energy per site"
          : fields == analysis->count ? "action per site"
                                      : "energy or action per site",
          "probability density", LOG_Y, paint_histogram, "The histogram.");
  Plot *plot = overlay(&c, "autocorrelation", "lag, in steps of the chain", "ρ", AXES_LINEAR,
                       paint_autocorrelation, "The autocorrelation. For a net, that of NMCMC.");
  plot_note(plot, "Solid: energy or action. Dashed: size of the order parameter.");
  gallery->section = "Correlator";
  overlay(&c, "correlator", "distance t, in lattice spacings", "G(t)", LOG_Y | WHOLE_X,
          paint_correlator, "The zero-momentum correlator, less its plateau in an ordered phase.");
  plot =
      overlay(&c, "effective-mass", "distance t, in lattice spacings",
              "effective mass, in lattice units", WHOLE_X, paint_mass,
              "The effective mass, as far as its error is under a quarter. Neighbouring points are "
              "correlated, and runs are shifted apart.");
  if (exact_fields > 0)
    plot_note(plot, "Dashed: the exact mass.");
}

void add_configuration_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes) {
  gallery->section = "Configurations";
  const int count = MAX(shown_count(analysis), EXAMPLE_COUNT);
  for (int k = 0; k < count; k++) {
    const Results *run = shown_run(analysis, axes, k % shown_count(analysis));
    const Model *model = &run->job.model;
    Plot *plot = plot_add_lattice(gallery, path_of("configuration-%d", k + 1).text,
                                  lattice_side(&model->lattice), model->states,
                                  run->examples + k / shown_count(analysis) * model_sites(model));
    if (is_unreliable(run))
      plot_note(plot, "The run is unreliable.");
    const Path label = axes_label(axes, run, NULL);
    plot_caption(plot, "%s",
                 *label.text      ? label.text
                 : run->job.chain ? "A chain's state"
                                  : "As drawn, with no weight");
  }
}
