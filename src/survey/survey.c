#include "survey/survey.h"

#include "survey/configuration.h"
#include "survey/excitations.h"
#include "survey/small_model.h"
#include "survey/transition.h"

#include <string.h>

/* Cluster moves settle a larger lattice than local ones do. */
enum { MOST_CLUSTER_SITES = 4096, CLUSTER_SWEEPS = 2048 };
/* Var |m| / <|m|>^2 in order. It is about 0.08 at the Ising model's critical point, and 0.57 in
 * disorder.
 */
static const double LARGEST_SCATTER = 0.045;
/* Beyond a first-order transition, there is order once its log odds are this. */
static const double ORDERED_LOG_ODDS = 4;

typedef struct {
  double count, sum, squares;
} OrderSums;

static void add_lanes(const Measurement *measured, int lanes, OrderSums *sums) {
  for (int l = 0; l < lanes; l++) {
    sums->count++;
    sums->sum += fabs(measured->magnetization[l]);
    sums->squares += measured->magnetization[l] * measured->magnetization[l];
  }
}

static OrderSums order_by_clusters(const Model *model, const Survey *survey) {
  ShortChain chain =
      short_chain_run(model, survey, START_COLD, SURVEY_SEED, LANES_FOR_SURVEY, RUN_ORDER);
  OrderSums sums = {0};
  for (int sweep = 0; sweep < CLUSTER_SWEEPS; sweep += 2) {
    Measurement measured;
    short_chain_advance(&chain, 2);
    state_measure(chain.reader, chain.state, 0, &measured);
    add_lanes(&measured, 1, &sums);
  }
  short_chain_release(&chain);
  return sums;
}

static OrderSums order_by_local_moves(const Landscape *landscape) {
  enum { SNAPSHOTS = 16 };
  const Model *model = landscape->model;
  Population *chains = population_create(model, LANES_TILE);
  population_start_from(chains, SURVEY_SEED, LANES_FOR_SURVEY, RUN_ORDER, landscape->lowest,
                        model->beta, 0);
  population_advance(chains, model->beta, landscape->sweeps / 4);
  OrderSums sums = {0};
  for (int k = 0; k < SNAPSHOTS; k++) {
    Measurement measured;
    population_advance(chains, model->beta, CEIL_DIV(landscape->sweeps, 4 * SNAPSHOTS));
    model_measure(model, chains->sites, &measured);
    add_lanes(&measured, LANES_TILE, &sums);
  }
  population_destroy(chains);
  return sums;
}

/* Chains from the lowest state keep an order that lasts, while hot ones may stick among domains.
 * A large m^2 is nearer to N times what chance gives than to that itself. */
static bool is_ordered(const Model *model, const Landscape *landscape, const Survey *survey) {
  const Transition *transition = &survey->transition;
  const double gap =
      (transition->disordered.energy - transition->ordered.energy) * model_sites(model);
  if (survey_is_first_order(survey) && (model->beta - transition->beta) * gap < ORDERED_LOG_ODDS)
    return false;
  const Model larger = small_model(model, MOST_CLUSTER_SITES);
  const OrderSums sums = short_chains_may_stick(model) ? order_by_local_moves(landscape)
                                                       : order_by_clusters(&larger, survey);
  const double m = sums.sum / sums.count, m2 = sums.squares / sums.count;
  return m2 < (1 + LARGEST_SCATTER) * m * m &&
         m2 > sqrt(model_sites(landscape->model)) * landscape->hot_m2;
}

/* The size of the energy: of all terms, each at all its places. */
static double extent(const Model *model) {
  double sum = 0;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    sum += fabs(model->terms.J[cluster.term]) * cluster_placements(&cluster, &model->lattice);
  }
  return sum > 0 ? sum : model_sites(model);
}

/* Of a cluster's product, or for colours of their being equal, between independent sites. */
static double hot_mean(const Model *model, const Cluster *cluster) {
  const SiteValues *values = &model->values;
  if (model->sites == SITES_COLOURS)
    return 1.0 / values->count;
  double product = 1;
  for (int i = 0; i < cluster->size; i++) {
    int power = 0, first = i;
    for (int j = cluster->size - 1; j >= 0; j--) {
      const bool is_same = memcmp(&cluster->offsets[i], &cluster->offsets[j], sizeof(Offset)) == 0;
      power += is_same;
      first = is_same ? j : first;
    }
    double moment = 0;
    for (int c = 0; c < values->count; c++)
      moment += pow(values->of[c], power) / values->count;
    product *= first == i ? moment : 1;
  }
  return product;
}

static double hot_energy(const Model *model, const Landscape *landscape) {
  double energy = 0;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    energy -= model->terms.J[cluster.term] * cluster_placements(&cluster, &model->lattice) *
              hot_mean(model, &cluster);
  }
  return model_has_terms(model) ? energy : landscape->hot_energy;
}

Survey survey_of(const Model *model) {
  const Model small = landscape_model(model);
  Landscape landscape = landscape_of(&small);
  Survey survey = {.lowest = landscape.measured, .hot_energy = hot_energy(model, &landscape)};
  survey.lowest.energy *= extent(model) / extent(&small);
  if (model_sites(&small) == model_sites(model))
    survey.lowest_count = configuration_images(model, landscape.lowest);
  landscape.is_degenerate |= excitations_find(model, &landscape, &survey);
  /* Those searches rest on uniform couplings. A graph's phases are found as its valleys. */
  survey.transition = model->graph ? (Transition){.beta = NAN} : transition_find(model, &landscape);
  survey.is_ordered = !model->graph && is_ordered(model, &landscape, &survey);
  landscape_release(&landscape);
  return survey;
}
