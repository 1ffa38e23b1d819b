/* Prints as JSON a small job's exact results, with the mutual information of its first partition,
 * by summing over all configurations. It reads the model's terms, and shares no code with the
 * measurements. usage: enumerate JOB.yaml [KEY=VALUE]... */
#include "job/job.h"

#include <stdio.h>

enum { MOST_SITES = 27, MOST_CONFIGURATIONS = 1 << MOST_SITES };

/* A cluster at one place on the lattice. */
typedef struct {
  double J;
  int size, sites[MAX_CLUSTER_SIZE];
} Placed;

typedef struct {
  const Model *model;
  Placed ending[MOST_SITES][MAX_OFFSETS]; /* by the highest of their sites */
  int ending_count[MOST_SITES];
  int parts[MOST_SITES];
  double values[MOST_SITES];
  /* The first pass, without marginals, finds the lowest energy, from which the others count. */
  double lowest, z, energy, square, *marginals[2];
} Sums;

static void place_clusters(Sums *sums) {
  const Model *model = sums->model;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    const Offset first = cluster.offsets[0];
    for (int site = 0; site < model_sites(model); site++) {
      Placed placed = {model->terms.J[cluster.term], .size = cluster.size};
      int low = site, high = site;
      for (int i = 0; i < cluster.size; i++) {
        const int *of = cluster.offsets[i].of;
        const Offset step = {{of[0] - first.of[0], of[1] - first.of[1], of[2] - first.of[2]}};
        placed.sites[i] = lattice_shifted(&model->lattice, site, step);
        low = MIN(low, placed.sites[i]);
        high = MAX(high, placed.sites[i]);
      }
      if (low != OUTSIDE)
        sums->ending[high][sums->ending_count[high]++] = placed;
    }
  }
}

static double energy_ending_at(const Sums *sums, int site) {
  double energy = 0;
  for (int k = 0; k < sums->ending_count[site]; k++) {
    const Placed *placed = &sums->ending[site][k];
    double product = 1;
    if (sums->model->sites == SITES_COLOURS)
      product = sums->values[placed->sites[0]] == sums->values[placed->sites[1]];
    else
      for (int i = 0; i < placed->size; i++)
        product *= sums->values[placed->sites[i]];
    energy -= placed->J * product;
  }
  return energy;
}

/* `a` and `b` number the configurations of the two parts so far. */
// NOLINTNEXTLINE(misc-no-recursion): it is as deep as there are sites
static void add_all(Sums *sums, int site, double energy, long a, long b) {
  const SiteValues *values = &sums->model->values;
  if (site < model_sites(sums->model)) {
    for (int c = 0; c < values->count; c++) {
      sums->values[site] = values->of[c];
      add_all(sums, site + 1, energy + energy_ending_at(sums, site),
              sums->parts[site] ? a : a * values->count + c,
              sums->parts[site] ? b * values->count + c : b);
    }
  } else if (!sums->marginals[0]) {
    sums->lowest = MIN(sums->lowest, energy);
  } else {
    const double excess = energy - sums->lowest, weight = exp(-sums->model->beta * excess);
    sums->z += weight;
    sums->energy += weight * excess;
    sums->square += weight * excess * excess;
    sums->marginals[0][a] += weight;
    sums->marginals[1][b] += weight;
  }
}

static void print_exact(const Model *model, const Partition *partition) {
  const int N = model_sites(model);
  const double beta = model->beta;
  Sums *sums = NEW(Sums, 1);
  sums->model = model;
  sums->lowest = INFINITY;
  long counts[2] = {1, 1};
  for (int site = 0; site < N; site++) {
    sums->parts[site] = partition_in_a(partition, &model->lattice, site);
    counts[sums->parts[site]] *= model->values.count;
  }
  place_clusters(sums);
  add_all(sums, 0, 0, 0, 0);
  for (int part = 0; part < 2; part++)
    sums->marginals[part] = NEW(double, counts[part]);
  add_all(sums, 0, 0, 0, 0);
  const double excess = sums->energy / sums->z;
  double information = -log(sums->z) - beta * excess;
  for (int part = 0; part < 2; part++) {
    for (long i = 0; i < counts[part]; i++) {
      const double p = sums->marginals[part][i] / sums->z;
      information -= p > 0 ? p * log(p) : 0;
    }
    free(sums->marginals[part]);
  }
  printf(
      "{\"log_z\": %.10f, \"energy\": %.10f, \"specific_heat\": %.10f, \"information\": %.10f}\n",
      log(sums->z) - beta * sums->lowest, (sums->lowest + excess) / N,
      beta * beta * (sums->square / sums->z - excess * excess) / N, information);
  free(sums);
}

int main(int argc, char **argv) {
  Job job;
  LanesError error = {
      .message = "usage: enumerate JOB.yaml [KEY=VALUE]..., with at most 2^27 configurations"};
  if (argc < 2 ||
      !job_load(&(JobSource){argv[1], (const char **)argv + 2, .override_count = argc - 2}, &job,
                &error) ||
      !model_has_terms(&job.model) ||
      pow(job.model.values.count, model_sites(&job.model)) > MOST_CONFIGURATIONS)
    return fprintf(stderr, "%s\n", error.message);
  print_exact(&job.model, job.measure.partitions.of);
  return 0;
}
