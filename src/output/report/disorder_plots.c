/* The plots of averages over disorder. */
#include "output/report/plots.h"

enum { MOST_HISTOGRAMS = 8 };

static Path label_of(const DisorderAverages *all, const DisorderAverage *average) {
  const Model *model = average_model(average);
  return model_same_ensemble(average_model(all->of), average_model(all->of + all->count - 1))
             ? path_of("%s", lattice_text(&model->lattice).text)
             : path_of("%s, %s", model_ensemble_text(model).text,
                       lattice_shape_text(&model->lattice).text);
}

static void add_curves(Gallery *gallery, const DisorderAverages *all, int which, const char *name,
                       const char *label) {
  Plot *plot = plot_add(gallery, path_of("average-%s", name).text, "β", label, AXES_LINEAR);
  bool has_gaps = false;
  for (int k = 0, colour = 0; k < all->count; k++) {
    const DisorderAverage *average = &all->of[k];
    const Model *model = average_model(average);
    const double unit = which == QUANTITY_OVERLAP_LENGTH ? overlap_side(model) : 1;
    if (k == 0 || !averages_share_curve(average - 1, average))
      plot_series(plot, label_of(all, average).text, STYLE_JOINED_POINTS, colour++);
    has_gaps |= average->withheld != NULL;
    plot_point(plot, model->beta,
               average->withheld
                   ? (Estimate){NAN, NAN}
                   : (Estimate){average->of[which].value / unit, average->of[which].error / unit});
  }
  if (has_gaps)
    plot_note(plot, "Some averages are withheld.");
  plot_caption(plot, "The average over disorder. Points that share instances are correlated.");
}

void paint_overlap_histogram(Plot *plot, const Overlaps *overlaps, const char *label, int colour) {
  plot_series(plot, label, STYLE_JOINED_POINTS, colour);
  for (int bin = 0; bin < overlaps->bins; bin++)
    plot_point(plot, overlaps->q[bin], overlaps->density[bin]);
}

static void add_histograms(Gallery *gallery, const DisorderAverages *all) {
  Plot *plot =
      plot_add(gallery, "average-overlap", "overlap q", "probability density", AXES_LINEAR);
  for (int k = 0, colour = 0; k < all->count && colour < MOST_HISTOGRAMS; k++) {
    const DisorderAverage *average = &all->of[k];
    if (!average->withheld && (k + 1 == all->count || !averages_share_curve(average, average + 1)))
      paint_overlap_histogram(
          plot, &average->overlaps,
          path_of("%s, β = %.6g", label_of(all, average).text, average_model(average)->beta).text,
          colour++);
  }
  plot_caption(plot, "The average distribution of the overlap, at the largest β of each size.");
}

void add_disorder_plots(Gallery *gallery, const DisorderAverages *all) {
  gallery->section = "Averages over disorder";
  add_curves(gallery, all, QUANTITY_OBSERVABLES + OBSERVABLE_ENERGY, "energy", "energy per site");
  add_curves(gallery, all, QUANTITY_ENTROPY, "entropy", "entropy per site");
  add_curves(gallery, all, QUANTITY_OVERLAPS, "overlap_squared", "[⟨q²⟩]");
  add_curves(gallery, all, QUANTITY_OVERLAP_BINDER, "overlap_binder", "Binder cumulant of q");
  add_curves(gallery, all, QUANTITY_OVERLAP_LENGTH, "overlap_length", "spin-glass length ξ / L");
  add_histograms(gallery, all);
}
