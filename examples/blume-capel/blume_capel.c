/* A model of one's own: Blume-Capel, E = -sum over bonds of s s' + D sum of s^2, with s = -1, 0, 1.
 * Trains a net on it, and checks ln Z against the sum over all configurations. */
#include <lanes/lanes.h>

#include <math.h>
#include <stdio.h>

enum { L = 4, SITES = L * L };

/* A site holds 1, 2 or 3 in each of a tile's 32 lanes. */
static void measure(const LanesModel *model, const LanesRow *sites, LanesMeasurement *result) {
  const double anisotropy = *(const double *)model->parameters;
  *result = (LanesMeasurement){0};
  for (int site = 0; site < SITES; site++) {
    const LanesRow *right = &sites[site / L * L + (site + 1) % L],
                   *below = &sites[(site + L) % SITES];
    for (int l = 0; l < LANES_TILE; l++) {
      const double s = sites[site].lane[l] - 2;
      result->energy[l] += s * (anisotropy * s - (right->lane[l] - 2) - (below->lane[l] - 2));
      result->magnetization[l] += s / SITES;
    }
  }
}

/* The last three sites' 27 states lie side by side in the lanes. */
static double enumerate_log_z(const LanesModel *model) {
  enum { IN_LANES = 27, OTHERS = 1594323 /* 3^13 */ };
  LanesRow sites[SITES];
  double z = 0;
  for (int l = 0; l < LANES_TILE; l++)
    for (int site = SITES - 3, rest = l; site < SITES; site++, rest /= 3)
      sites[site].lane[l] = (float)(1 + rest % 3);
  for (int number = 0; number < OTHERS; number++) {
    for (int site = 0, rest = number; site < SITES - 3; site++, rest /= 3)
      for (int l = 0; l < LANES_TILE; l++)
        sites[site].lane[l] = (float)(1 + rest % 3);
    LanesMeasurement measured;
    measure(model, sites, &measured);
    for (int l = 0; l < IN_LANES; l++)
      z += exp(-model->beta * measured.energy[l]);
  }
  return log(z);
}

int main(void) {
  const double anisotropy = 1;
  const LanesModelType type = {.name = "blume-capel", .measure = measure};
  const LanesModel model = {
      .type = &type, .L = L, .beta = 0.7, .states = 3, .parameters = &anisotropy};

  LanesError error;
  LanesEstimates found;
  LanesNet *net = lanes_net_create(
      &model, "{sampler: {width: 4}, train: {steps: 2000, tempering: 0.5}}", &error);
  const bool ok =
      net && lanes_net_train(net, &error) && lanes_net_estimate(net, 1000000, &found, &error);
  lanes_net_destroy(net);
  if (!ok) {
    fprintf(stderr, "%s\n", error.message);
    return (int)error.status;
  }
  const double exact = enumerate_log_z(&model);
  printf("ln Z = %.5f +- %.5f at an ESS of %.3f; by enumeration %.5f\n", found.log_z.value,
         found.log_z.error, found.ess, exact);
  return !(fabs(found.log_z.value - exact) < 4 * found.log_z.error);
}
