/* Prints as JSON a small job's exact results, with the mutual information of its first partition,
 * by summing over all configurations. usage: enumerate JOB.yaml [KEY=VALUE]... */
#include "base/base.h"
#include "job/job.h"

#include <math.h>
#include <stdio.h>

enum { MAX_SITES = 16 };

/* Given Z times the probabilities. */
static double entropy_of(const double *weights, long count, double z) {
  double entropy = 0;
  for (long i = 0; i < count; i++)
    entropy -= weights[i] / z * log(weights[i] / z);
  return entropy;
}

static void print_exact(const Model *model, const Partition *partition) {
  const int L = lattice_side(&model->lattice), N = L * L, Q = model->type->colour_count(model);
  long counts[2] = {1, 1}, steps[MAX_SITES], at[2] = {0};
  int colours[MAX_SITES] = {0}, sides[MAX_SITES], ahead[MAX_SITES][2];
  double powers[2 * MAX_SITES + 1], z = 0, joint = 0, square = 0;
  for (int site = 0; site < N; site++) {
    sides[site] = partition_in_a(partition, L, site);
    steps[site] = counts[sides[site]];
    counts[sides[site]] *= Q;
    ahead[site][0] = (site + L) % N;
    ahead[site][1] = site / L * L + (site + 1) % L;
  }
  const double strength = model->type->bond_strength(model);
  for (int equal = 0; equal <= 2 * N; equal++)
    powers[equal] = exp(strength * equal);
  double *marginals[2] = {NEW(double, counts[0]), NEW(double, counts[1])};
  for (int carry = 0; carry < N;) {
    int equal = 0;
    for (int site = 0; site < N; site++)
      equal +=
          (colours[site] == colours[ahead[site][0]]) + (colours[site] == colours[ahead[site][1]]);
    z += powers[equal];
    joint += powers[equal] * strength * equal;
    square += powers[equal] * strength * equal * strength * equal;
    for (int side = 0; side < 2; side++)
      marginals[side][at[side]] += powers[equal];
    for (carry = 0; carry < N; carry++) {
      at[sides[carry]] += steps[carry];
      if (++colours[carry] < Q)
        break;
      colours[carry] = 0;
      at[sides[carry]] -= Q * steps[carry];
    }
  }
  const double result = entropy_of(marginals[0], counts[0], z) +
                        entropy_of(marginals[1], counts[1], z) - (log(z) - joint / z);
  free(marginals[0]);
  free(marginals[1]);
  const double shift = model->states ? 0 : strength * N; /* Ising's unequal bonds cost energy */
  printf(
      "{\"log_z\": %.10f, \"energy\": %.10f, \"specific_heat\": %.10f, \"information\": %.10f}\n",
      log(z) - shift, (shift - joint / z) / (model->beta * N),
      (square / z - joint / z * joint / z) / N, result);
}

int main(int argc, char **argv) {
  Job job;
  LanesError error = {.message = "usage: enumerate JOB.yaml [KEY=VALUE]..., with L = 3 or 4"};
  if (argc < 2 ||
      !job_load(&(JobSource){argv[1], (const char **)argv + 2, .override_count = argc - 2}, &job,
                &error) ||
      lattice_side(&job.model.lattice) > 4)
    return fprintf(stderr, "%s\n", error.message);
  print_exact(&job.model, job.measure.partitions.of);
  return 0;
}
