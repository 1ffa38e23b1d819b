/* Random graphs: their energies, and the nets of their sites. */
#include "model/energy_scales.h"
#include "sampler/frontier/site_nets.h"
#include "support.h"

/* On a lattice or not, with or without fields, and with couplings that are often whole. */
static Model random_glass(int most_sites) {
  Model model =
      job_of("model: {name: ising, L: 3, beta: %g, couplings: gaussian}", 0.1 + 2 * uniform())
          .model;
  const GraphFactors factors = {1, uniform() < 0.5 ? 0 : 0.5};
  model.disorder.kind = integer_in(DISORDER_GAUSSIAN, DISORDER_BIMODAL);
  model.disorder.negative_share = 0.5;
  model.lattice = random_lattice(most_sites);
  model.graph = disorder_draw(&model.disorder, &model.lattice, factors);
  if (uniform() < 0.5) {
    const int sites = integer_in(2, most_sites);
    const double share = pow(uniform(), 4);
    Bond *bonds = NEW(Bond, sites * sites), *next = bonds;
    for (int k = 0; k < sites * sites; k++)
      if (k % sites < k / sites && uniform() < share + 1.0 / sites)
        *next++ = (Bond){k % sites, k / sites, integer_in(-3, 3) / 4.0};
    model.lattice = (Lattice){1, {sites, 1, 1}, LATTICE_GRAPH, BOUNDARY_OPEN};
    model.graph = disorder_graph(sites, bonds, next - bonds, factors);
  }
  model_prepare(&model);
  return model;
}

static void energies_are_the_sums_and_lie_on_the_grid(void **state) {
  (void)state;
  for (int trial = 0; trial < 200; trial++) {
    const Model model = random_glass(60);
    const EnergyGrid grid = energy_grid(&model);
    LanesRow *sites = random_sites(&model);
    Measurement measured;
    model_measure(&model, sites, &measured);
    for (int l = 0; l < LANES_TILE; l++) {
      double energy = 0;
      for (const Bond *bond = model.graph->bonds; bond < model.graph->bonds + model.graph->count;
           bond++)
        energy -= bond->J * sites[bond->later].lane[l] *
                  (bond->earlier < bond->later ? sites[bond->earlier].lane[l] : 1);
      assert_near(measured.energy[l], energy, 1e-10);
      const double level = grid.count ? (energy - grid.lowest) / grid.step : 0;
      assert_near(level, fmin(fmax(round(level), 0), MAX(grid.count - 1, 0)), 1e-6);
    }
    free(sites);
  }
}

typedef struct {
  Sampler *sampler;
  LanesRow *weights, *scales;
  LanesTile tile;
  void *work;
} Net;

static Net random_net(const Model *model) {
  const SamplerOptions options = {.depth = integer_in(1, 3),
                                  .width = integer_in(1, 40),
                                  .inner_width = integer_in(1, 9),
                                  .inputs = integer_in(1, 12)};
  Net net = {.sampler = site_nets_create(model, &options)};
  const size_t rows = net.sampler->weight_rows;
  net.weights = NEW(LanesRow, rows);
  net.scales = NEW(LanesRow, rows);
  net.tile.sites = NEW(LanesRow, model_sites(model));
  net.work = sampler_work(net.sampler, true);
  net.sampler->ops->initialize(net.sampler, 1, net.weights, net.scales);
  for (size_t i = 0; i < rows * LANES_TILE; i++)
    if (((float *)net.scales)[i] > 0)
      ((float *)net.weights)[i] += (float)(0.2 * gaussian());
  return net;
}

static void release(Net *net) {
  sampler_destroy(net->sampler);
  free(net->weights);
  free(net->scales);
  free(net->tile.sites);
  free(net->work);
}

static void q_sums_to_one_and_the_control_to_zero(void **state) {
  (void)state;
  for (int trial = 0; trial < 40; trial++) {
    const Model model = random_glass(12);
    const int states = 1 << model_sites(&model);
    Net net = random_net(&model);
    double sum = 0, control = 0;
    for (int first = 0; first < states; first += LANES_TILE) {
      for (int site = 0; site < model_sites(&model); site++)
        for (int l = 0; l < LANES_TILE; l++)
          net.tile.sites[site].lane[l] = (first + l) >> site & 1 ? 1 : -1;
      net.sampler->ops->score(net.sampler, net.weights, &net.tile, net.work);
      for (int l = 0; l < MIN(states, LANES_TILE); l++) {
        sum += exp(net.tile.log_q[l]);
        control += exp(net.tile.log_q[l]) * net.tile.control[l];
      }
    }
    assert_near(sum, 1, 1e-12);
    assert_near(control, 0, 1e-4);
    release(&net);
  }
}

static void a_draw_scores_the_same_and_so_does_its_flip(void **state) {
  (void)state;
  for (int trial = 0; trial < 60; trial++) {
    const Model model = random_glass(300);
    Net net = random_net(&model);
    const SamplerOps *ops = net.sampler->ops;
    ops->draw(net.sampler, net.weights, &(LanesStream){trial, LANES_FOR_SAMPLING, 0}, &net.tile,
              net.work);
    const LanesTile drawn = net.tile;
    for (int i = 0; model.has_flip && i < model_sites(&model) * LANES_TILE; i++)
      ((float *)net.tile.sites)[i] *= -1;
    ops->score(net.sampler, net.weights, &net.tile, net.work);
    for (int l = 0; l < LANES_TILE; l++)
      assert_near(net.tile.log_q[l], drawn.log_q[l], 1e-9);
    release(&net);
  }
}

static double objective_at(Net *net, const Coefficients *c, const LanesRow *direction, float step) {
  const size_t rows = net->sampler->weight_rows;
  LanesRow *moved = NEW(LanesRow, rows);
  for (size_t i = 0; i < rows * LANES_TILE; i++)
    ((float *)moved)[i] = ((float *)net->weights)[i] + step * ((const float *)direction)[i];
  net->sampler->ops->score(net->sampler, moved, &net->tile, net->work);
  free(moved);
  double sum = 0;
  for (int l = 0; l < LANES_TILE; l++)
    sum += c->log_q.lane[l] * net->tile.log_q[l];
  return sum;
}

static void the_gradient_matches_differences(void **state) {
  (void)state;
  for (int trial = 0; trial < 60; trial++) {
    const Model model = random_glass(80);
    Net net = random_net(&model);
    const size_t rows = net.sampler->weight_rows;
    LanesRow *gradient = NEW(LanesRow, rows), *direction = gaussian_rows(rows + 1);
    const Coefficients c = {.log_q = direction[rows]};
    net.sampler->ops->draw(net.sampler, net.weights, &(LanesStream){trial, LANES_FOR_SAMPLING, 0},
                           &net.tile, net.work);
    net.sampler->ops->add_gradient(net.sampler, net.weights, &net.tile, &c, gradient, net.work);
    double slope = 0, squares = 0;
    for (size_t i = 0; i < rows * LANES_TILE; i++) {
      const double part =
          ((float *)gradient)[i] * (((float *)direction)[i] *= ((float *)net.scales)[i]);
      slope += part;
      squares += part * part;
    }
    const float step = 0x1p-12F;
    assert_near(
        (objective_at(&net, &c, direction, step) - objective_at(&net, &c, direction, -step)) /
            (2 * step),
        slope, 0.02 * sqrt(squares) + 0.02);
    free(direction);
    free(gradient);
    release(&net);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(energies_are_the_sums_and_lie_on_the_grid),
      cmocka_unit_test(q_sums_to_one_and_the_control_to_zero),
      cmocka_unit_test(a_draw_scores_the_same_and_so_does_its_flip),
      cmocka_unit_test(the_gradient_matches_differences),
  };
  start_tests();
  return cmocka_run_group_tests(tests, NULL, NULL);
}
