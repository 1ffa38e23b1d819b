/* The plots of mutual information. */
#include "output/report/plots.h"
#include "output/report/run_marks.h"

#include <string.h>

static double bonds_in(const Results *run, int k) {
  return partition_bonds_cut(&run->job.measure.partitions.of[k], &run->job.model.lattice);
}

/* The runs that measured mutual information, but do not show it. */
static Omitted hidden_runs(const Analysis *analysis) {
  Omitted omitted = {0};
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++)
    omitted.unreliable += !run->shows_estimates && run->job.measure.partitions.count > 0;
  return omitted;
}

static bool has_several_families(const Fits *fits) {
  for (int k = 1; k < fits->area_law_count; k++)
    if (!model_same_family(&fits->area_laws[k].first->job.model,
                           &fits->area_laws->first->job.model))
      return true;
  return false;
}

static void paint_area_law(Plot *plot, const Analysis *analysis, const AreaLaw *law, int colour,
                           Omitted *omitted) {
  const Model *model = &law->first->job.model;
  Path label = path_of("β = %.6g", model->beta);
  if (has_several_families(&analysis->fits))
    append(label.text, sizeof label.text, ", %s", model_family_text(model).text);
  double ends[2] = {INFINITY, 0};
  plot_series(plot, label.text, STYLE_POINTS, colour);
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++) {
    const int k = area_law_partition(law, run);
    if (k < 0)
      continue;
    plot_run(plot, run, bonds_in(run, k), run->information[k].best, omitted);
    ends[0] = fmin(ends[0], bonds_in(run, k));
    ends[1] = fmax(ends[1], bonds_in(run, k));
  }
  plot_series(plot, NULL, STYLE_LINE, colour);
  for (int k = 0; k < 2; k++)
    plot_value(plot, ends[k], law->line.slope.value * ends[k] + law->line.intercept.value);
}

static void add_area_law(Gallery *gallery, const Analysis *analysis, const char *name, int number) {
  Plot *plot = plot_add(gallery, path_of("area-law-%d", number).text, "bonds cut", "I, in nats",
                        AXES_LINEAR);
  plot_caption(plot, "The partition %s, with the fits I = α × (bonds cut) + r.", name);
  const Fits *fits = &analysis->fits;
  Omitted omitted = hidden_runs(analysis);
  int colour = 0;
  for (const AreaLaw *law = fits->area_laws; law < fits->area_laws + fits->area_law_count; law++)
    if (strcmp(law->partition, name) == 0)
      paint_area_law(plot, analysis, law, colour++, &omitted);
  note_omitted(plot, &omitted);
}

static bool rests_on_unreliable(const Analysis *analysis, const AreaLaw *law) {
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++)
    if (is_unreliable(run) && area_law_partition(law, run) >= 0)
      return true;
  return false;
}

static void add_slopes(Gallery *gallery, const Analysis *analysis, const Partitions *partitions) {
  const Fits *fits = &analysis->fits;
  Plot *plot =
      plot_add(gallery, "area-law-slope", "β", "α, in nats for each bond cut", AXES_LINEAR);
  plot_caption(plot, "The slope of the area law.");
  for (int k = 0; k < partitions->count; k++) {
    plot_series(plot, partitions->of[k].name, STYLE_POINTS, k);
    for (const AreaLaw *law = fits->area_laws; law < fits->area_laws + fits->area_law_count;
         law++) {
      if (strcmp(law->partition, partitions->of[k].name) != 0)
        continue;
      const double beta = law->first->job.model.beta,
                   height = plot_point(plot, beta, law->line.slope);
      if (rests_on_unreliable(analysis, law))
        plot_doubt(plot, beta, height);
    }
  }
  const Omitted omitted = hidden_runs(analysis);
  note_omitted(plot, &omitted);
}

static void add_values(Gallery *gallery, const Analysis *analysis, const Axes *axes,
                       const Partitions *partitions) {
  const JobKey *key = axes->count == 1 && isfinite(axis_value(axes->keys[0], &analysis->runs->job))
                          ? axes->keys[0]
                          : NULL;
  Plot *plot = plot_add(gallery, "mutual-information",
                        key ? axis_name(key, &analysis->runs->job).text : "bonds cut", "I, in nats",
                        key ? AXES_LINEAR : LOG_X | LOG_Y | UPPER_LIMITS);
  plot_caption(plot, "The mutual information of each partition.");
  Omitted omitted = hidden_runs(analysis);
  for (int k = 0; k < partitions->count; k++) {
    const char *name = partitions->of[k].name;
    plot_series(plot, name, STYLE_POINTS, k);
    for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++) {
      const int own = results_find_partition(run, name);
      if (own >= 0)
        plot_run(plot, run, key ? axis_value(key, &run->job) : bonds_in(run, own),
                 run->information[own].best, &omitted);
    }
  }
  note_omitted(plot, &omitted);
}

void add_information_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes) {
  const Partitions *partitions = &analysis->runs->job.measure.partitions;
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++)
    if (run->job.measure.partitions.count > partitions->count)
      partitions = &run->job.measure.partitions;
  gallery->section = "Mutual information";
  if (analysis->fits.area_law_count == 0) {
    add_values(gallery, analysis, axes, partitions);
    return;
  }
  add_slopes(gallery, analysis, partitions);
  for (int k = 0; k < partitions->count; k++)
    add_area_law(gallery, analysis, partitions->of[k].name, k + 1);
}
