#include "update/neighbourhoods.h"

#include <math.h>

typedef struct {
  Terms terms;
  int reach[MAX_DIMENSIONS], kinds[MAX_DIMENSIONS]; /* of place along each axis */
  size_t count, couplings, deltas;                  /* the last two bound one neighbourhood's */
} Sizes;

static Sizes sizes_of(const Model *model) {
  Sizes sizes = {model->terms, .count = 1};
  if (model_is_field(model))
    terms_add_bonds(&sizes.terms, "", 2 * model->action.kappa, &model->lattice);
  for (int k = 0; k < sizes.terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&sizes.terms, k);
    sizes.couplings += cluster.size;
    sizes.deltas += (size_t)cluster.size * (cluster.size - 1);
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
      sizes.reach[axis] = MAX(sizes.reach[axis], cluster_extent(&cluster, axis));
  }
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    sizes.count *= sizes.kinds[axis] = MIN(2 * sizes.reach[axis] + 1, model->lattice.side[axis]);
  return sizes;
}

static size_t list_bytes(const Sizes *sizes) {
  return sizes->couplings * (sizeof(PairCoupling) + sizeof(ProductCoupling)) +
         sizes->deltas * sizeof(int);
}

size_t neighbourhoods_bytes(const Model *model) {
  if (model->graph)
    return model_sites(model) * (sizeof(Neighbourhood) + sizeof(Visit));
  const Sizes sizes = sizes_of(model);
  return sizes.count * (sizeof(Neighbourhood) + list_bytes(&sizes)) +
         model_sites(model) * sizeof(Visit);
}

static int neighbourhood_at(const Sizes *sizes, const Lattice *lattice, Offset place) {
  int number = 0;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++) {
    const int x = place.of[axis], bulk = lattice->side[axis] - sizes->kinds[axis];
    number = number * sizes->kinds[axis] + MAX(MIN(x, sizes->reach[axis]), x - bulk);
  }
  return number;
}

/* Lays the cluster so that its offset `own` falls on the site. Returns the site's power in it, or 0
 * if it crosses an edge or an earlier offset has given the same placement. */
static int place_cluster(const Lattice *lattice, const Cluster *cluster, int own, int site,
                         int *deltas) {
  int power = 0;
  for (int i = 0; i < cluster->size; i++) {
    Offset step;
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
      step.of[axis] = cluster->offsets[i].of[axis] - cluster->offsets[own].of[axis];
    const int other = lattice_shifted(lattice, site, step);
    if (other == OUTSIDE || (other == site && i < own))
      return 0;
    if (other == site)
      power++;
    else
      *deltas++ = other - site;
  }
  return power;
}

static void find_couplings(const Model *model, const Terms *terms, int site, Neighbourhood *n) {
  const double *values = model->values.of;
  int *deltas = n->deltas;
  for (int k = 0; k < terms->cluster_count; k++) {
    const Cluster cluster = terms_cluster(terms, k);
    for (int own = 0; own < cluster.size; own++) {
      int power = place_cluster(&model->lattice, &cluster, own, site, deltas);
      const int others = cluster.size - power;
      double J = terms->J[cluster.term];
      if (power == 0)
        continue;
      if (model->values.count == 2) { /* any power is linear between two values */
        J *= (pow(values[0], power) - pow(values[1], power)) / (values[0] - values[1]);
        power = 1;
      }
      if (power == 1 && others == 0) {
        n->field += (float)J;
      } else if (power == 1 && others == 1) {
        n->pairs[n->pair_count++] = (PairCoupling){*deltas, (float)J};
      } else {
        n->products[n->product_count++] = (ProductCoupling){power, others, (float)J};
        deltas += others;
      }
    }
  }
}

static int site_in_turn(const Lattice *lattice, int i) {
  const int L = lattice_side(lattice), evens = CEIL_DIV(L, 2), turn = i % L;
  return i - turn + (turn < evens ? 2 * turn : 2 * (turn - evens) + 1);
}

/* Each site has its own. */
static Neighbourhoods neighbourhoods_in_graph(const Model *model, void *memory) {
  const Graph *graph = model->graph;
  const Neighbourhoods all = {memory, (Visit *)((Neighbourhood *)memory + graph->sites)};
  for (int i = 0; i < graph->sites; i++) {
    const int site = site_in_turn(&model->lattice, i);
    const size_t *starts = graph->link_starts + site;
    all.visits[i] = (Visit){site, i};
    all.of[i] = (Neighbourhood){graph->fields[site], (int)(starts[1] - starts[0]),
                                .pairs = graph->links + starts[0]};
  }
  return all;
}

Neighbourhoods neighbourhoods_of(const Model *model, void *memory) {
  if (model->graph)
    return neighbourhoods_in_graph(model, memory);
  const Sizes sizes = sizes_of(model);
  const Lattice *lattice = &model->lattice;
  const int sites = model_sites(model);
  const Neighbourhoods all = {memory, (Visit *)((Neighbourhood *)memory + sizes.count)};
  char *lists = (char *)(all.visits + sites);
  for (int i = 0; i < sites; i++) {
    const int site = site_in_turn(lattice, i);
    all.visits[i] = (Visit){site, neighbourhood_at(&sizes, lattice, lattice_place(lattice, site))};
    Neighbourhood *n = &all.of[all.visits[i].neighbourhood];
    if (n->pairs)
      continue;
    n->pairs = (PairCoupling *)lists;
    n->products = (ProductCoupling *)(n->pairs + sizes.couplings);
    n->deltas = (int *)(n->products + sizes.couplings);
    lists += list_bytes(&sizes);
    find_couplings(model, &sizes.terms, site, n);
  }
  return all;
}
