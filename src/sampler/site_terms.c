#include "sampler/site_terms.h"

#include <string.h>

typedef struct {
  double low, high;
} Interval;

static int power_of(const Offset *offsets, int count, Offset offset) {
  int power = 0;
  for (int i = 0; i < count; i++)
    power += memcmp(&offsets[i], &offset, sizeof offset) == 0;
  return power;
}

static bool is_repeat(const Offset *offsets, int i) {
  return power_of(offsets, i, offsets[i]) > 0;
}

static Interval interval_of_power(const SiteValues *values, int power) {
  Interval interval = {INFINITY, -INFINITY};
  for (int c = 0; c < values->count; c++) {
    interval.low = fmin(interval.low, pow(values->of[c], power));
    interval.high = fmax(interval.high, pow(values->of[c], power));
  }
  return interval;
}

static Interval interval_of_product(const SiteValues *values, const Offset *offsets, int count) {
  Interval a = {1, 1};
  for (int i = 0; i < count; i++) {
    if (is_repeat(offsets, i))
      continue;
    const Interval b = interval_of_power(values, power_of(offsets, count, offsets[i]));
    const double ends[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    a = (Interval){fmin(fmin(ends[0], ends[1]), fmin(ends[2], ends[3])),
                   fmax(fmax(ends[0], ends[1]), fmax(ends[2], ends[3]))};
  }
  return a;
}

/* What every site has, away from the edges. */
typedef struct {
  double potential[MAX_VALUES]; /* -beta E of its one-site terms */
  double bond_strength;         /* the sum of |beta J| over its other clusters */
} Surroundings;

static Surroundings surroundings_of(const Model *model) {
  Surroundings all = {0};
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    const double K = model->beta * model->terms.J[cluster.term];
    const bool is_one_site =
        power_of(cluster.offsets, cluster.size, cluster.offsets[0]) == cluster.size;
    for (int c = 0; is_one_site && c < model->values.count; c++)
      all.potential[c] += K * pow(model->values.of[c], cluster.size);
    for (int i = 0; !is_one_site && i < cluster.size; i++)
      all.bond_strength += is_repeat(cluster.offsets, i) ? 0 : fabs(K);
  }
  return all;
}

/* ln of the sum over one site's values s of exp(pull s^power + share x its potential). */
static double log_site_sum(const SiteValues *values, double pull, int power, double share,
                           const double *potential) {
  double exponents[MAX_VALUES], largest = -INFINITY, sum = 0;
  for (int c = 0; c < values->count; c++) {
    exponents[c] = pull * pow(values->of[c], power) + share * potential[c];
    largest = fmax(largest, exponents[c]);
  }
  for (int c = 0; c < values->count; c++)
    sum += exp(exponents[c] - largest);
  return largest + log(sum);
}

/* An untrained net would follow the drawn sites and the one-site terms alone, and at a low
 * temperature never try a value that pays off only through later bonds. So the guess for a pair
 * sums over the other site, which brings along this bond's share of its one-site terms. */
static ClusterView view_of(const Model *model, const Surroundings *surroundings,
                           const Cluster *cluster, Offset own, int channels) {
  const SiteValues *values = &model->values;
  ClusterView view = {0};
  for (const Offset *offset = cluster->offsets; offset < cluster->offsets + cluster->size; offset++)
    if (memcmp(offset, &own, sizeof own) != 0)
      view.others[view.other_count++] = (Offset){
          {offset->of[0] - own.of[0], offset->of[1] - own.of[1], offset->of[2] - own.of[2]}};
  const int count = view.other_count, power = cluster->size - count;
  const bool is_pair = count > 0 && power_of(view.others, count, view.others[0]) == count;
  const Interval powers = interval_of_power(values, power);
  const Interval product = interval_of_product(values, view.others, count);
  const double K = model->beta * model->terms.J[cluster->term];
  const double origin = channels == 1 ? pow(values->of[1], power) : (powers.low + powers.high) / 2;
  for (int c = 0; c < channels; c++) {
    const double factor = K * (pow(values->of[c], power) - origin);
    view.factors[c] = (float)factor;
    view.centres[c] = factor * (product.high + product.low) / 2;
    view.ranges[c] = fabs(factor) * (product.high - product.low) / 2;
    if (!is_pair)
      continue;
    const double share = fabs(K) / surroundings->bond_strength, *u = surroundings->potential;
    view.guesses[c] = log_site_sum(values, K * pow(values->of[c], power), count, share, u) -
                      log_site_sum(values, K * origin, count, share, u) - view.centres[c];
  }
  return view;
}

SiteTerms site_terms_create(const Model *model, int sites) {
  const int channels = model->sites == SITES_SIGNS ? 1 : model->values.count;
  const Surroundings surroundings = surroundings_of(model);
  SiteTerms terms = {channels, .starts = NEW(size_t, sites + 1),
                     .place_starts = NEW(size_t, sites + 1), .undrawn_counts = NEW(int, sites),
                     .undrawn = NEW(UndrawnPart, (size_t)sites * channels)};
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    for (int i = 0; i < cluster.size && model->beta * model->terms.J[cluster.term] != 0; i++) {
      if (is_repeat(cluster.offsets, i))
        continue;
      terms.views = resize(terms.views, terms.view_count + 1, sizeof *terms.views);
      ClusterView *view = &terms.views[terms.view_count++];
      *view = view_of(model, &surroundings, &cluster, cluster.offsets[i], channels);
      for (int c = 0; c < channels; c++)
        terms.coupling = fmax(terms.coupling, fabs(view->centres[c]) + view->ranges[c]);
    }
  }
  return terms;
}

void site_terms_destroy(SiteTerms *terms) {
  free(terms->views);
  free(terms->exact);
  free(terms->starts);
  free(terms->places);
  free(terms->place_starts);
  free(terms->undrawn_counts);
  free(terms->undrawn);
}

static void add_exact(SiteTerms *terms, int site, int view, const int *places) {
  const int count = terms->views[view].other_count;
  size_t *end = &terms->starts[site + 1], *places_end = &terms->place_starts[site + 1];
  const size_t needed = MAX(*end + 1, *places_end + count);
  if (needed > terms->capacity) {
    terms->capacity = 2 * needed;
    terms->exact = resize(terms->exact, terms->capacity, sizeof *terms->exact);
    terms->places = resize(terms->places, terms->capacity, sizeof *terms->places);
  }
  terms->exact[(*end)++] = view;
  memcpy(terms->places + *places_end, places, count * sizeof *places);
  *places_end += count;
}

void site_terms_add(SiteTerms *terms, const Lattice *lattice, int site, int lattice_site,
                    const int *places) {
  double centres[MAX_VALUES] = {0}, ranges[MAX_VALUES] = {0}, guesses[MAX_VALUES] = {0}, range = 0;
  terms->starts[site + 1] = terms->starts[site];
  terms->place_starts[site + 1] = terms->place_starts[site];
  for (int v = 0; v < terms->view_count; v++) {
    const ClusterView *view = &terms->views[v];
    int found[MAX_CLUSTER_SIZE];
    bool is_inside = true, is_drawn = true;
    for (int i = 0; is_inside && i < view->other_count; i++) {
      const int other = lattice_shifted(lattice, lattice_site, view->others[i]);
      is_inside = other != OUTSIDE;
      found[i] = is_inside ? places[other] - 1 : -1;
      is_drawn &= found[i] >= 0;
    }
    if (is_drawn)
      add_exact(terms, site, v, found);
    terms->undrawn_counts[site] += is_inside && !is_drawn;
    for (int c = 0; is_inside && !is_drawn && c < terms->channels; c++) {
      centres[c] += view->centres[c];
      guesses[c] += view->guesses[c];
      ranges[c] += view->ranges[c];
      range = fmax(range, ranges[c]);
    }
  }
  /* All logits get the widest range: one that the terms leave fixed can still speak against the
   * others. The gain is that of spin_head_step_among. */
  for (int c = 0; c < terms->channels; c++)
    terms->undrawn[(size_t)site * terms->channels + c] =
        (UndrawnPart){(float)centres[c], (float)range, (float)guesses[c],
                      (float)(range * fmin(terms->coupling, 2) / 4)};
}
