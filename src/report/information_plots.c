/* The plots of mutual information. */
#include "report/plots.h"

#include <string.h>

static double bonds_in(const Results *run, int k) {
  return partition_bonds_cut(&run->job.measure.partitions.of[k], run->job.model.L);
}

static void add_area_law(Gallery *gallery, const Analysis *analysis, const char *name, int number) {
  Plot *plot = plot_add(gallery, path_of("area-law-%d", number).text, "bonds cut", "I, in nats",
                        AXES_LINEAR);
  plot_caption(plot, "The partition %s, with the fits I = α × (bonds cut) + r.", name);
  int colour = 0;
  for (const AreaLaw *law = analysis->fits.area_laws;
       law < analysis->fits.area_laws + analysis->fits.area_law_count; law++) {
    if (strcmp(law->partition, name) != 0)
      continue;
    for (int fitted = 0; fitted < 2; fitted++) {
      plot_series(plot, fitted ? NULL : path_of("β = %.6g", law->first->job.model.beta).text,
                  fitted ? STYLE_LINE : STYLE_POINTS, colour);
      for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++) {
        const int k = area_law_partition(law, run);
        if (k >= 0 && fitted)
          plot_value(plot, bonds_in(run, k),
                     law->line.slope.value * bonds_in(run, k) + law->line.intercept.value);
        else if (k >= 0)
          plot_point(plot, bonds_in(run, k), run->information[k].best);
      }
    }
    colour++;
  }
}

static void add_slopes(Gallery *gallery, const Fits *fits, const Partitions *partitions) {
  Plot *plot =
      plot_add(gallery, "area-law-slope", "β", "α, in nats for each bond cut", AXES_LINEAR);
  plot_caption(plot, "The slope of the area law.");
  for (int k = 0; k < partitions->count; k++) {
    plot_series(plot, partitions->of[k].name, STYLE_POINTS, k);
    for (const AreaLaw *law = fits->area_laws; law < fits->area_laws + fits->area_law_count; law++)
      if (strcmp(law->partition, partitions->of[k].name) == 0)
        plot_point(plot, law->first->job.model.beta, law->line.slope);
  }
}

static void add_values(Gallery *gallery, const Analysis *analysis, const Axes *axes,
                       const Partitions *partitions) {
  const JobKey *key = axes->count == 1 && isfinite(axis_value(axes->keys[0], &analysis->runs->job))
                          ? axes->keys[0]
                          : NULL;
  Plot *plot = plot_add(gallery, "mutual-information", key ? axis_name(key) : "bonds cut",
                        "I, in nats", key ? AXES_LINEAR : LOG_X | LOG_Y);
  plot_caption(plot, "The mutual information of each partition.");
  for (int k = 0; k < partitions->count; k++) {
    const char *name = partitions->of[k].name;
    plot_series(plot, name, STYLE_POINTS, k);
    for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++) {
      const int own = results_find_partition(run, name);
      if (own >= 0)
        plot_point(plot, key ? axis_value(key, &run->job) : bonds_in(run, own),
                   run->information[own].best);
    }
  }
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
  add_slopes(gallery, &analysis->fits, partitions);
  for (int k = 0; k < partitions->count; k++)
    add_area_law(gallery, analysis, partitions->of[k].name, k + 1);
}
