#include "stats/resampler.h"

#include "base/base.h"

#include <math.h>

/* A comb with a tooth for each member is laid over the summed weights. */
static void count_offspring(const double *log_w, int size, double uniform, int *offspring) {
  double sum = uniform;
  int given = 0, heaviest = 0;
  for (int i = 0; i < size; i++) {
    sum += exp(log_w[i]);
    offspring[i] = (sum < size ? (int)sum : size) - given;
    given += offspring[i];
    heaviest = offspring[i] > offspring[heaviest] ? i : heaviest;
  }
  offspring[heaviest] += size - given; /* what rounding may have left */
}

void resampler_choose(const double *log_w, int size, double uniform, int *parents) {
  int *offspring = NEW(int, size);
  count_offspring(log_w, size, uniform, offspring);
  for (int i = 0, parent = 0; i < size; i++) {
    parents[i] = i;
    if (offspring[i] > 0)
      continue;
    while (offspring[parent] < 2)
      parent++;
    offspring[parent]--;
    parents[i] = parent;
  }
  free(offspring);
}

/* Those of one tile are copied side by side, for their parents share cache lines too. */
void resampler_copy(const int *parents, int size, size_t rows, LanesRow *tiles) {
  for (int first = 0; first < size; first += LANES_TILE) {
    float *to[LANES_TILE];
    const float *from[LANES_TILE];
    int count = 0;
    for (int i = first; i < MIN(first + LANES_TILE, size); i++) {
      to[count] = (float *)(tiles + i / LANES_TILE * rows) + i % LANES_TILE;
      from[count] = (float *)(tiles + parents[i] / LANES_TILE * rows) + parents[i] % LANES_TILE;
      count += parents[i] != i;
    }
    for (size_t at = 0; count > 0 && at < rows * LANES_TILE; at += LANES_TILE)
      for (int k = 0; k < count; k++)
        to[k][at] = from[k][at];
  }
}
