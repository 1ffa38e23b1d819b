/* The plots of results against the keys in which runs differ. */
#include "output/report/plots.h"
#include "output/report/run_marks.h"

#include <string.h>

enum { EXACT_POINTS = 161, MOST_SERIES = 16 };

/* The runs against one key. Those that agree in the other axes are one series. */
typedef struct {
  const Analysis *analysis;
  const JobKey *key;
  const Results **runs; /* that have the key, by series and then by its rising value */
  int *series;          /* of each of those */
  double low, high;     /* the range of the key */
  Path labels[MOST_SERIES];
  const Results *firsts[MOST_SERIES];
  int count, series_count;
} Sweeps;

typedef struct {
  const Axes *others;
  const JobKey *key;
} Order;

static int by_series_then_value(const void *a, const void *b, void *context) {
  const Order *order = context;
  const Results *first = *(const Results *const *)a, *second = *(const Results *const *)b;
  const int series = axes_compare(order->others, first, second, order->key);
  const double gap = axis_value(order->key, &first->job) - axis_value(order->key, &second->job);
  return series ? series : gap < 0 ? -1 : gap > 0 ? 1 : (int)(first - second);
}

static Sweeps *sweeps_create(const Analysis *analysis, const Axes *axes, const JobKey *key) {
  Sweeps *all = NEW(Sweeps, 1);
  *all = (Sweeps){analysis,
                  key,
                  NEW(const Results *, analysis->count),
                  .series = NEW(int, analysis->count),
                  .low = NAN,
                  .high = NAN};
  Axes others = *axes;
  others.count -= axes->keys[axes->count - 1]->offset == offsetof(Job, seed);
  for (int i = 0; i < analysis->count; i++) {
    const double x = axis_value(key, &analysis->runs[i].job);
    if (isfinite(x))
      all->runs[all->count++] = &analysis->runs[i];
    all->low = fmin(all->low, x);
    all->high = fmax(all->high, x);
  }
  qsort_r((void *)all->runs, all->count, sizeof(const Results *), by_series_then_value,
          &(Order){&others, key});
  for (int i = 0, k = -1; i < all->count; i++) {
    const Results *run = all->runs[i];
    const bool is_new = i == 0 || axes_compare(&others, all->runs[i - 1], run, key) != 0;
    all->series[i] = k += is_new;
    if (is_new && k < MOST_SERIES) {
      all->firsts[k] = run;
      all->labels[all->series_count++] = axes_label(&others, run, key);
    }
  }
  return all;
}

static void sweeps_destroy(Sweeps *all) {
  free((void *)all->runs);
  free(all->series);
  free(all);
}

static bool is_side(const JobKey *key) {
  return key->offset == offsetof(Job, model.L);
}

static Plot *add_against(Gallery *gallery, const Sweeps *all, const char *name, const char *label,
                         Scales scales) {
  return plot_add(gallery, path_of("%s-against-%s", name, strchr(all->key->name, '.') + 1).text,
                  axis_name(all->key), label,
                  scales | UPPER_LIMITS | (is_side(all->key) ? SIZES_X : 0));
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
        plot_run(plot, run, axis_value(all->key, &run->job), get(run, context), &omitted);
    }
  }
  note_omitted(plot, &omitted);
  if (all->series[all->count - 1] >= MOST_SERIES)
    plot_note(plot, "Shown are the first %d of %d series.", MOST_SERIES,
              all->series[all->count - 1] + 1);
}

static Estimate get_quantity(const Results *run, const void *which) {
  return run->shows_estimates ? results_quantity(run, *(const int *)which).best
                              : (Estimate){NAN, NAN};
}

/* Between the runs for a coupling, and at them for any other key. */
static void paint_exact(Plot *plot, const Sweeps *all, int which) {
  const bool is_coupling =
      key_is_in(all->key, "model") && (all->key->kind == KEY_BETA || all->key->kind == KEY_REAL);
  Results *moved = NEW(Results, 1);
  for (int k = 0, labelled = 0; k < all->series_count; k++) {
    const int before = plot->series_count;
    plot_series(plot, labelled ? NULL : "exact", STYLE_DASHED, BLACK);
    moved->job = all->firsts[k]->job;
    for (int i = 0; is_coupling && i < EXACT_POINTS; i++) {
      const double x = *(double *)((char *)&moved->job + all->key->offset) =
          all->low + (all->high - all->low) * i / (EXACT_POINTS - 1);
      moved->has_exact = all->firsts[k]->has_exact &&
                         moved->job.model.type->exact(&moved->job.model, &moved->exact);
      plot_value(plot, x, results_quantity(moved, which).exact);
    }
    for (int i = 0; !is_coupling && i < all->count; i++)
      if (all->series[i] == k)
        plot_value(plot, axis_value(all->key, &all->runs[i]->job),
                   results_quantity(all->runs[i], which).exact);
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

static void add_quantities(Gallery *gallery, const Sweeps *all) {
  for (int which = QUANTITY_FREE_ENERGY; which < QUANTITY_KINDS; which++) {
    const Quantity q = results_quantity(all->runs[0], which);
    const int observable = which - QUANTITY_OBSERVABLES;
    const bool has_curves =
        all->key->kind == KEY_BETA && observable >= 0 && observable < OBSERVABLE_COUNT;
    const bool per_site =
        observable <= OBSERVABLE_SPECIFIC_HEAT && observable != OBSERVABLE_ABS_MAGNETIZATION;
    const bool spans_decades = observable == OBSERVABLE_SUSCEPTIBILITY || which == QUANTITY_LENGTH;
    Plot *plot = add_against(gallery, all, q.name,
                             path_of("%s%s", q.label, per_site ? " per site" : "").text,
                             spans_decades ? LOG_Y : AXES_LINEAR);
    if (has_curves)
      paint_curves(plot, all, observable);
    paint_runs(plot, all, STYLE_POINTS, get_quantity, &which);
    if (plot->series_count > 0)
      paint_exact(plot, all, which);
    plot_caption(
        plot, "Against %s: %s.%s", axis_name(all->key), q.label,
        has_curves ? " Curves combine the runs by reweighting; their bands span one error each way."
                   : "");
  }
}

static Estimate get_bound_error(const Results *run, const void *context) {
  (void)context;
  const double exact = results_exact_free_energy(run);
  const double truth = isfinite(exact)        ? exact
                       : run->shows_estimates ? run->nis.free_energy.value
                                              : NAN;
  const Estimate bound = run->job.chain ? (Estimate){NAN, NAN} : run->nis.variational_free_energy;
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
               axis_name(all->key));
  plot = add_against(gallery, all, "cost", "core-seconds for a sample", LOG_Y);
  paint_runs(plot, all, STYLE_JOINED_POINTS, get_cost, NULL);
  plot_caption(plot, "The cost of a sample against %s.", axis_name(all->key));
}

/* Quantities go against a coupling if one differs, and otherwise against the first number that
 * does. */
void add_scan_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes) {
  const JobKey *leading = NULL;
  for (int k = 0; k < axes->count; k++) {
    const JobKey *key = axes->keys[k];
    bool is_number = false;
    for (int i = 0; i < analysis->count; i++)
      is_number |= isfinite(axis_value(key, &analysis->runs[i].job)) != 0;
    if (is_number && (!leading || (key_is_in(key, "model") && key->kind != KEY_INT)))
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
