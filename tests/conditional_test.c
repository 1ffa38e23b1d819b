/* The conditional sampler and its inner sums, on random models and partitions. */
#include "job/partitions.h"
#include "measure/inner.h"
#include "sampler/masked/conditional.h"
#include "support.h"

enum { MOST_SITES = 1600 };

/* The named ones that fit, or a mask. One in three dimensions has a line for each y and z. */
static Partitions random_partitions(const Lattice *lattice) {
  Partitions partitions = {0}, one;
  for (int kind = 0; kind < PARTITION_MASK; kind++)
    if (integer_in(0, 1) &&
        partitions_parse(partition_names[kind], lattice, &one, &(LanesError){0}))
      partitions.of[partitions.count++] = *one.of;
  const int width = lattice_side(lattice), sites = lattice_sites(lattice);
  if (partitions.count > 0 || MAX(width, sites / width) > MASK_MAX_SIDE)
    return partitions;
  partitions = (Partitions){1, {{.kind = PARTITION_MASK}}};
  const double share = 0.1 + 0.8 * uniform();
  for (int site = 0; site < sites; site++)
    partitions.of->lines[site / width] |= (uint64_t)(site == 0 || (site > 1 && uniform() < share))
                                          << site % width;
  return partitions;
}

static void assert_knows_its_clusters(const Model *model, int site, const bool *known,
                                      const bool *listed) {
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    for (int own = 0; own < cluster.size && model->terms.J[cluster.term] != 0; own++) {
      bool is_inside = true, misses = false;
      for (int i = 0; i < cluster.size; i++) {
        const int *to = cluster.offsets[i].of, *from = cluster.offsets[own].of;
        const int other = lattice_shifted(
            &model->lattice, site, (Offset){{to[0] - from[0], to[1] - from[1], to[2] - from[2]}});
        is_inside &= other != OUTSIDE;
        misses |= is_inside && known[other] && !listed[other];
      }
      assert_false(is_inside && misses);
    }
  }
}

/* A net made for this use alone must have the same head as the shared one. */
static void assert_head_fits(const Model *model, const MaskedNet *net, const int *sites) {
  MaskedNet own;
  masked_net_create(&own, model, &(SamplerOptions){.neighbours = true}, net->context, net->sites,
                    sites, 0);
  assert_memory_equal(own.neighbours, net->neighbours, net->sites * sizeof *own.neighbours);
  if (net->head == HEAD_TERMS) {
    const SiteTerms *a = &own.terms, *b = &net->terms;
    assert_memory_equal(a->starts, b->starts, (net->sites + 1) * sizeof *a->starts);
    assert_memory_equal(a->undrawn, b->undrawn, sizeof *a->undrawn * net->sites * a->channels);
    for (size_t i = 0; i < a->starts[net->sites]; i++)
      assert_int_equal(a->exact[i], b->exact[i]);
  }
  masked_net_destroy(&own);
}

static void check_region(const Cascade *cascade, const Partitions *partitions, int region) {
  const Model *model = &cascade->sampler.model;
  bool known[MOST_SITES] = {0};
  for (int site = 0; site < model_sites(model); site++)
    known[site] = partition_in_a(&partitions->of[region / 2], &model->lattice, site) == region % 2;
  for (int k = 0; k < cascade->level_count; k++) {
    const CascadeLevel *level = &cascade->levels[k];
    const MaskedNet *net = &level->net;
    for (int use = level->starts[region]; use < level->starts[region + 1]; use++) {
      const int *sites = level->lattice_sites + use * (net->context + net->sites);
      bool listed[MOST_SITES] = {0};
      for (int i = 0; i < net->context + net->sites; i++) {
        assert_int_equal(known[sites[i]], i < net->context);
        if (i >= net->context)
          assert_knows_its_clusters(model, sites[i], known, listed);
        known[sites[i]] = listed[sites[i]] = true;
      }
      assert_head_fits(model, net, sites);
    }
  }
  for (int site = 0; site < model_sites(model); site++)
    assert_true(known[site]);
}

/* The heat bath and the nets' bounds are right only if a site knows every site of its clusters that
 * came before it. */
static void each_site_is_drawn_once_after_its_context(void **state) {
  (void)state;
  for (int trial = 0; trial < 300; trial++) {
    const Model model =
        trial % 6 ? job_of("%s", random_discrete_model(600, INFINITY)).model
                  : job_of("model: {name: ising, L: %d, beta: 0.4}", integer_in(3, 40)).model;
    const Partitions partitions = random_partitions(&model.lattice);
    Sampler *sampler = conditional_create(&model, &partitions);
    assert_int_equal(conditional_has_weights(&model, &partitions), sampler->weight_rows > 0);
    for (int region = 0; region < 2 * partitions.count; region++)
      check_region((const Cascade *)sampler, &partitions, region);
    sampler_destroy(sampler);
  }
}

/* beta E + ln Z(a) + ln Z(b) for the configuration in lane 0, by enumeration. */
static double exact_information(const Model *model, const Partition *partition,
                                const LanesRow *sample) {
  const int sites = model_sites(model), count = configuration_count(model);
  LanesRow *others = NEW(LanesRow, sites);
  Measurement measured;
  double z[2] = {0};
  for (int first = 0; first < count; first += LANES_TILE) {
    enumerate_sites(model, first, others);
    model_measure(model, others, &measured);
    for (int l = 0; l < MIN(LANES_TILE, count - first); l++) {
      bool same[2] = {true, true};
      for (int site = 0; site < sites; site++)
        same[partition_in_a(partition, &model->lattice, site)] &=
            others[site].lane[l] == sample[site].lane[0];
      for (int part = 0; part < 2; part++)
        z[part] += same[part] * exp(-model->beta * measured.energy[l]);
    }
  }
  free(others);
  model_measure(model, sample, &measured);
  return model->beta * measured.energy[0] + log(z[0]) + log(z[1]);
}

/* Every lane holds the same sample, so their scatter gives the error. */
static void check_inner_sums(const Model *model, const Partitions *partitions, double rounding) {
  Sampler *sampler = conditional_create(model, partitions);
  LanesRow *weights = NEW(LanesRow, 2 * sampler->weight_rows + model_sites(model));
  LanesRow *scales = weights + sampler->weight_rows, *sample = scales + sampler->weight_rows;
  sampler->ops->initialize(sampler, 3, weights, scales);
  for (int site = 0; site < model_sites(model); site++) {
    const double value = model->values.of[integer_in(0, model->values.count - 1)];
    for (int l = 0; l < LANES_TILE; l++)
      sample[site].lane[l] = (float)value;
  }
  const InnerSums inner = inner_sums_of(partitions, 512, 5, sampler, weights, sample);
  InnerWork work = inner_work_create(sampler);
  InformationTerms terms[LANES_TILE * MAX_PARTITIONS];
  inner_sums_measure(&inner, sample, 0, LANES_TILE, &work, terms);
  for (int k = 0; k < partitions->count; k++) {
    const double exact = exact_information(model, &partitions->of[k], sample);
    double mean = 0, square = 0;
    for (int l = 0; l < LANES_TILE; l++) {
      const double miss = terms[l * partitions->count + k].of[TERM_LOW] - exact;
      mean += miss / LANES_TILE;
      square += miss * miss / LANES_TILE;
    }
    const double error = sqrt(fmax(square - mean * mean, 0) / (LANES_TILE - 1));
    assert_true(error < 0.02);
    assert_near(mean, 0, 4.5 * error + rounding);
  }
  inner_work_destroy(&work);
  free(weights);
  sampler_destroy(sampler);
}

static void inner_sums_match_enumeration(void **state) {
  (void)state;
  for (int trial = 0; trial < 100; trial++) {
    const Model model = job_of("%s", random_discrete_model(16, 1 << 16)).model;
    const Partitions partitions = random_partitions(&model.lattice);
    check_inner_sums(&model, &partitions, 1e-4);
  }
}

/* A weak bond between every two sites. */
static void measure_all_pairs(const Model *model, const LanesRow *sites, Measurement *result) {
  for (int l = 0; l < LANES_TILE; l++) {
    double total = 0;
    for (int site = 0; site < model_sites(model); site++)
      total += sites[site].lane[l] - model->values.of[1];
    result->energy[l] = -total * total / (4 * model_sites(model));
  }
}

static void a_model_without_terms_has_inner_sums_too(void **state) {
  (void)state;
  static const ModelType type = {"all-pairs", .measure = measure_all_pairs};
  Model model = {&type, {2, {4, 2, 1}, .boundary = BOUNDARY_OPEN}, .beta = 0.5};
  const Partitions partitions = {2, {{.kind = PARTITION_CHESSBOARD}, {.kind = PARTITION_SQUARE}}};
  for (int count = 2; count <= 3; count++) {
    model.sites = count == 2 ? SITES_SIGNS : SITES_VALUES;
    model.values = count == 2 ? (SiteValues){2, {1, -1}} : (SiteValues){3, {1, 2, 3}};
    assert_true(conditional_has_weights(&model, &partitions));
    check_inner_sums(&model, &partitions, 1e-4);
  }
}

/* An end of a chain has one bond, so the colour head may not treat it as frozen so soon. A
 * chance is a whole count out of 2^31, which is coarse for an inner site that breaks both bonds. */
static void the_heat_bath_is_exact_in_a_cold_chain(void **state) {
  (void)state;
  const Model model =
      job_of("model: {name: potts, states: 3, L: 4, dimensions: 1, boundary: open, beta: 8}").model;
  for (int trial = 0; trial < 8; trial++)
    check_inner_sums(&model, &(Partitions){1, {{.kind = PARTITION_CHESSBOARD}}},
                     2 * 0x1p-31 * exp(2 * model.beta));
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_site_is_drawn_once_after_its_context),
      cmocka_unit_test(inner_sums_match_enumeration),
      cmocka_unit_test(a_model_without_terms_has_inner_sums_too),
      cmocka_unit_test(the_heat_bath_is_exact_in_a_cold_chain),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
