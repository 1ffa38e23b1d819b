/* Where cold chains start. Chains that all lie in one valley agree, however much the others weigh,
 * and annealing may lead no chain into a narrow one. So some start there. Either they mix with the
 * rest, or their differences show that they are stuck. */
#include "survey/configuration.h"
#include "survey/landscape.h"
#include "survey/survey.h"

/* In nats. A bottom so far above the lowest state has under 1% of its weight. */
static const double HIGHEST_BOTTOM = 5;
/* States that are nearer than this differ by rounding. */
static const double SAME_STATE = 1e-5;
/* Half of the even lanes may go to other valleys. */
enum { FIRST_OTHER_LANE = 2, LANE_STEP = 4 };

/* A larger lattice repeats the small one's. */
static int small_site(const Model *model, const Model *small, int site) {
  Offset place = lattice_place(&model->lattice, site);
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    place.of[axis] %= small->lattice.side[axis];
  return lattice_site_at(&small->lattice, place);
}

void survey_lowest_state(const Model *model, float *sites) {
  if (!short_chains_may_stick(model)) {
    cold_state(model, sites);
    return;
  }
  const Model small = landscape_model(model);
  Landscape landscape = landscape_of(&small);
  for (int site = 0; site < model_sites(model); site++)
    sites[site] = landscape.lowest[small_site(model, &small, site)];
  landscape_release(&landscape);
}

static bool is_low(const Model *model, double energy, double lowest) {
  return model->beta * (energy - lowest) < HIGHEST_BOTTOM;
}

/* By what is measured, so that images of one state are at no distance. */
static double distance(const Landscape *landscape, Measured a, const Measured *b) {
  measured_add(&a, -1, b);
  double sum =
      fabs(a.energy) / (landscape->spread * model_sites(landscape->model)) + fabs(a.magnetization);
  for (int k = 0; k < MAX_MEASURED; k++)
    sum += fabs(a.columns[k]);
  return sum;
}

typedef struct {
  Measured measured;
  double distance; /* to the nearest state that has a lane; 0 if it is too high to get one */
} Candidate;

static Candidate *candidates_of(const Landscape *landscape, const Population *bottoms) {
  const Model *model = landscape->model;
  Candidate *candidates = NEW(Candidate, bottoms->size);
  for (int tile = 0; tile < bottoms->tile_count; tile++) {
    Measurement measured;
    model_measure(model, population_tile(bottoms, tile), &measured);
    for (int l = 0; l < LANES_TILE; l++)
      candidates[tile * LANES_TILE + l] =
          (Candidate){measured_unsigned(model, &measured, l),
                      is_low(model, measured.energy[l], landscape->measured.energy) ? INFINITY : 0};
  }
  return candidates;
}

/* Each lane takes the bottom that is least like those before it. */
static void add_other_valleys(const Landscape *landscape, LanesRow *sites) {
  Population *bottoms = landscape_bottoms(landscape);
  Candidate *candidates = candidates_of(landscape, bottoms);
  Measured taken = landscape->measured;
  for (int l = FIRST_OTHER_LANE; l < LANES_TILE; l += LANE_STEP) {
    int best = 0;
    for (int k = 0; k < bottoms->size; k++) {
      candidates[k].distance =
          fmin(candidates[k].distance, distance(landscape, candidates[k].measured, &taken));
      best = candidates[k].distance > candidates[best].distance ? k : best;
    }
    if (candidates[best].distance < SAME_STATE)
      break;
    taken = candidates[best].measured;
    for (int site = 0; site < model_sites(landscape->model); site++)
      sites[site].lane[l] =
          population_tile(bottoms, best / LANES_TILE)[site].lane[best % LANES_TILE];
  }
  free(candidates);
  population_destroy(bottoms);
}

/* A gap grows with the lattice, and a repeated pattern may not fit it. */
static void drop_high_lanes(const Model *model, LanesRow *sites) {
  Measurement measured;
  model_measure(model, sites, &measured);
  for (int l = FIRST_OTHER_LANE; l < LANES_TILE; l += LANE_STEP)
    if (!is_low(model, measured.energy[l], measured.energy[0]))
      for (int site = 0; site < model_sites(model); site++)
        sites[site].lane[l] = sites[site].lane[0];
}

void survey_low_states(const Model *model, LanesRow *sites) {
  if (!short_chains_may_stick(model)) {
    float *cold = NEW(float, model_sites(model));
    cold_state(model, cold);
    configuration_to_all_lanes(model, cold, sites);
    free(cold);
    return;
  }
  const Model small = landscape_model(model);
  Landscape landscape = landscape_of(&small);
  LanesRow *low = NEW(LanesRow, model_sites(&small));
  configuration_to_all_lanes(&small, landscape.lowest, low);
  if (landscape.valleys)
    add_other_valleys(&landscape, low);
  for (int site = 0; site < model_sites(model); site++)
    sites[site] = low[small_site(model, &small, site)];
  drop_high_lanes(model, sites);
  free(low);
  landscape_release(&landscape);
}
