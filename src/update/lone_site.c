#include "update/lone_site.h"

#include "kernel/random.h"

#include <math.h>

/* How far ln p has fallen at the ends of the table. */
static const double DEPTH = 25;

static double phi_at(const LoneSite *site, double bins) {
  return site->inner + bins * site->bin_width;
}

void lone_site_tabulate(const Model *model, int neighbours, LoneSite *site) {
  const FieldAction s = {.mass = mass_at_edge(model, neighbours) + neighbours * model->action.kappa,
                         .lambda = model->action.lambda};
  const double well = s.mass < 0 ? -s.mass / (2 * s.lambda) : 0; /* these two are of phi^2 */
  const double rise = s.mass < 0
                          ? sqrt(DEPTH / s.lambda)
                          : 2 * DEPTH / (s.mass + sqrt(s.mass * s.mass + 4 * s.lambda * DEPTH));
  site->action = s;
  site->inner = sqrt(fmax(well - rise, 0));
  site->bin_width = (sqrt(well + rise) - site->inner) / LONE_SITE_BINS;

  double below[LONE_SITE_BINS + 1] = {0};
  for (int bin = 0; bin < LONE_SITE_BINS; bin++)
    below[bin + 1] = below[bin] + exp(field_potential(s, sqrt(well)) -
                                      field_potential(s, phi_at(site, bin + 0.5)));
  /* Each bin gets at least one word. */
  double start = 0;
  for (int bin = 0; bin < LONE_SITE_BINS; bin++) {
    const double end =
        bin + 1 + round(below[bin + 1] / below[LONE_SITE_BINS] * (0x1p32 - LONE_SITE_BINS));
    site->starts[bin] = (uint32_t)start;
    site->log_q[bin] = log((end - start) * 0x1p-32 / (2 * site->bin_width));
    start = end;
  }
}

void lone_site_draw(const LoneSite *site, const uint32_t *bin_words, const uint32_t *place_words,
                    LanesRow *phi, double log_w[LANES_TILE]) {
  int bins[LANES_TILE] = {0};
  for (int step = LONE_SITE_BINS / 2; step > 0; step /= 2)
    for (int l = 0; l < LANES_TILE; l++)
      bins[l] += step * (site->starts[bins[l] + step] <= bin_words[l]);
  for (int l = 0; l < LANES_TILE; l++) {
    const double place = 2 * random_uniform(place_words[l]) - 1;
    const double size = phi_at(site, bins[l] + fabs(place));
    phi->lane[l] = (float)copysign(size, place);
    log_w[l] -= field_potential(site->action, size) + site->log_q[bins[l]];
  }
}
