/* The plots of results against the keys in which runs differ. */
#include "output/report/plots.h"
#include "output/report/quantities.h"
#include "output/report/run_marks.h"

#include <string.h>

enum { EXACT_POINTS = 161, MOST_SERIES = 16 };

/* The runs against one key. Those that agree in the other axes are one series. */
typedef struct {
  const Analysis *analysis;
  const JobKey *key;
  Axes others;
  const Results **runs; /* that have the key, by series and then by its rising value */
  int *series;          /* of each of those */
  double low, high;     /* the range of the key */
  Path labels[MOST_SERIES];
  const Results *firsts[MOST_SERIES];
  int count, series_count;
  bool by_sites; /* the key is the size, and some run has a shape in place of L */
} Sweeps;

static bool is_side(const JobKey *key) {
  return key->kind == KEY_SIDE;
}

static double x_of(const Sweeps *all, const Results *run) {
  return all->by_sites ? model_sites(&run->job.model) : axis_value(all->key, &run->job);
}

static KeyName x_name(const Sweeps *all) {
  return all->by_sites ? (KeyName){"sites"} : axis_name(all->key, &all->runs[0]->job);
}

static int by_series_then_value(const void *a, const void *b, void *context) {
  const Sweeps *all = context;
  const Results *first = *(const Results *const *)a, *second = *(const Results *const *)b;
  const int series = axes_compare(&all->others, first, second, all->key);
  const double gap = x_of(all, first) - x_of(all, second);
  return series ? series : gap < 0 ? -1 : gap > 0 ? 1 : (int)(first - second);
}

static Sweeps *sweeps_create(const Analysis *analysis, const Axes *axes, const JobKey *key) {
  Sweeps *all = NEW(Sweeps, 1);
  *all = (Sweeps){analysis,
                  key,
                  *axes,
                  NEW(const Results *, analysis->count),
                  .series = NEW(int, analysis->count),
                  .low = NAN,
                  .high = NAN};
  all->others.count -= axes->keys[axes->count - 1]->offset == offsetof(Job, seed);
  for (int i = 0; is_side(key) && i < analysis->count; i++)
    all->by_sites |= !lattice_has_equal_sides(&analysis->runs[i].job.model.lattice);
  for (int i = 0; i < analysis->count; i++) {
    const double x = x_of(all, &analysis->runs[i]);
    if (isfinite(x))
      all->runs[all->count++] = &analysis->runs[i];
    all->low = fmin(all->low, x);
    all->high = fmax(all->high, x);
  }
  qsort_r((void *)all->runs, all->count, sizeof(const Results *), by_series_then_value, all);
  for (int i = 0, k = -1; i < all->count; i++) {
    const Results *run = all->runs[i];
    const bool is_new = i == 0 || axes_compare(&all->others, all->runs[i - 1], run, key) != 0;
    all->series[i] = k += is_new;
    if (is_new && k < MOST_SERIES) {
      all->firsts[k] = run;
      all->labels[all->series_count++] = axes_label(&all->others, run, key);
    }
  }
  return all;
}

static void sweeps_destroy(Sweeps *all) {
  free((void *)all->runs);
  free(all->series);
  free(all);
}

static Plot *add_against(Gallery *gallery, const Sweeps *all, const char *name, const char *label,
                         Scales scales) {
  const KeyName key = key_name(all->key, &all->runs[0]->job);
  return plot_add(
      gallery,
      path_of("%s-against-%s", name, all->by_sites ? "sites" : strchr(key.text, '.') + 1).text,
      x_name(all).text, label, scales | UPPER_LIMITS | (is_side(all->key) ? SIZES_X : 0));
}

typedef Estimate Getter(const Results *run, const void *context);

static void paint_runs(Plot *plot, const Sweeps *all, Style style, Getter *get,
                       const void *context) {
  Omitted omitted = {0};
  for (int k = 0; k < all->series_count; k++) {
    plot_series(plot, all->labels[k].text, style, k);
    for (int i = 0; i < all->count; i++) {
      const Results *run = all->runs[i];
      if (all->series[i] == k)
        plot_run(plot, run, x_of(all, run), get(run, context), &omitted);
    }
  }
  note_omitted(plot, &omitted);
  if (all->series[all->count - 1] >= MOST_SERIES)
    plot_note(plot, "Shown are the first %d of %d series.", MOST_SERIES,
              all->series[all->count - 1] + 1);
}

static Estimate get_quantity(const Results *run, const void *quantity) {
  const int which = run->shows_estimates ? quantity_in(quantity, run) : -1;
  return which >= 0 ? results_quantity(run, which).best : (Estimate){NAN, NAN};
}

static double exact_of(const Results *run, const PlottedQuantity *quantity) {
  const int which = run->has_exact ? quantity_in(quantity, run) : -1;
  return which >= 0 ? results_quantity(run, which).exact : NAN;
}

static bool is_continuous_coupling(const JobKey *key) {
  return key_is_in(key, "model") && !key_is_whole(key);
}

/* Between the runs for a coupling, and at them for any other key. */
static void paint_exact(Plot *plot, const Sweeps *all, const PlottedQuantity *quantity) {
  const bool is_coupling = is_continuous_coupling(all->key);
  Results *moved = NEW(Results, 1);
  for (int k = 0, labelled = 0; k < all->series_count; k++) {
    const int before = plot->series_count;
    plot_series(plot, labelled ? NULL : "exact", STYLE_DASHED, BLACK);
    *moved = *all->firsts[k];
    double *x = (double *)((char *)&moved->job + key_in_job(all->key, &moved->job).offset);
    for (int i = 0; is_coupling && all->firsts[k]->has_exact && i < EXACT_POINTS; i++) {
      *x = target_at((Targets){all->low, all->high, EXACT_POINTS}, i);
      moved->has_exact =
          !model_prepare(&moved->job.model).cause && model_exact(&moved->job.model, &moved->exact);
      plot_value(plot, *x, exact_of(moved, quantity));
    }
    for (int i = 0; !is_coupling && i < all->count; i++)
      if (all->series[i] == k)
        plot_value(plot, x_of(all, all->runs[i]), exact_of(all->runs[i], quantity));
    labelled += plot->series_count > before;
  }
  free(moved);
}

static void paint_curves(Plot *plot, const Sweeps *all, Observable which) {
  const Combined *combined = &all->analysis->combined;
  for (const Sweep *sweep = combined->sweeps; sweep < combined->sweeps + combined->sweep_count;
       sweep++) {
    const Model *model = &sweep->first->job.model;
    int k = 0;
    while (k < all->series_count &&
           !(model_same_family(model, &all->firsts[k]->job.model) &&
             lattice_side(&model->lattice) == lattice_side(&all->firsts[k]->job.model.lattice)))
      k++;
    for (int band = 0; band < 2 && k < all->series_count; band++) {
      plot_series(plot, NULL, band ? STYLE_BAND : STYLE_LINE, k);
      for (int i = 0; i < sweep->point_count; i++)
        plot_point(plot, sweep->points[i].beta, sweep->points[i].of[which]);
    }
  }
}

static void add_quantity(Gallery *gallery, const Sweeps *all, const PlottedQuantity *quantity) {
  const int observable = quantity->which - QUANTITY_OBSERVABLES;
  const bool has_curves =
      all->key->kind == KEY_BETA && observable >= 0 && observable < OBSERVABLE_COUNT;
  Plot *plot = add_against(gallery, all, quantity_name(quantity).text, quantity_axis(quantity).text,
                           quantity_spans_decades(quantity) ? LOG_Y : AXES_LINEAR);
  if (has_curves)
    paint_curves(plot, all, observable);
  paint_runs(plot, all, STYLE_POINTS, get_quantity, quantity);
  if (plot->series_count > 0)
    paint_exact(plot, all, quantity);
  plot_caption(plot, "Against %s: %s.%s", x_name(all).text, quantity_axis(quantity).text,
               has_curves
                   ? " Curves combine the runs by reweighting; their bands span one error each way."
                   : "");
}

static void add_quantities(Gallery *gallery, const Sweeps *all) {
  const PlottedQuantities quantities = quantities_of(all->analysis);
  for (int k = 0; k < quantities.count; k++)
    if (quantities.of[k].which != QUANTITY_LOG_Z)
      add_quantity(gallery, all, &quantities.of[k]);
  free(quantities.of);
}

static Estimate get_bound_error(const Results *run, const void *context) {
  (void)context;
  const double exact = results_exact_free_energy(run);
  const double truth = isfinite(exact)        ? exact
                       : run->shows_estimates ? run->nis.free_energy.value
                                              : NAN;
  const Estimate bound =
      job_has_net(&run->job) ? run->variational_free_energy : (Estimate){NAN, NAN};
  return (Estimate){(bound.value - truth) / fabs(truth), bound.error / fabs(truth)};
}

static Estimate get_cost(const Results *run, const void *context) {
  (void)context;
  return (Estimate){run->samples.core_seconds / (double)run->samples.count, 0};
}

static void add_costs(Gallery *gallery, const Sweeps *all) {
  Plot *plot = add_against(gallery, all, "bound-error", "(F_q − F) / |F|", LOG_Y);
  paint_runs(plot, all, STYLE_JOINED_POINTS, get_bound_error, NULL);
  plot_caption(plot,
               "The relative error of the variational free energy against %s. F is exact where "
               "that is known, and else from NIS. An upper limit lies two errors above a value "
               "that may be zero.",
               x_name(all).text);
  plot = add_against(gallery, all, "cost", "core-seconds for a sample", LOG_Y);
  paint_runs(plot, all, STYLE_JOINED_POINTS, get_cost, NULL);
  plot_caption(plot, "The cost of a sample against %s.", x_name(all).text);
}

/* Quantities go against a coupling if one differs, and otherwise against the first number that
 * does. */
void add_scan_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes) {
  const JobKey *leading = NULL;
  for (int k = 0; k < axes->count; k++) {
    const JobKey *key = axes->keys[k];
    bool is_number = is_side(key);
    for (int i = 0; i < analysis->count; i++)
      is_number |= isfinite(axis_value(key, &analysis->runs[i].job)) != 0;
    if (is_number && (!leading || is_continuous_coupling(key)))
      leading = key;
  }
  gallery->section = "Scan";
  for (int k = -1; leading && k < axes->count; k++) {
    if (k >= 0 &&
        (axes->keys[k] == leading || !(is_side(axes->keys[k]) || axes->keys[k]->kind == KEY_BETA)))
      continue;
    Sweeps *all = sweeps_create(analysis, axes, k < 0 ? leading : axes->keys[k]);
    if (k < 0)
      add_quantities(gallery, all);
    add_costs(gallery, all);
    sweeps_destroy(all);
  }
}
