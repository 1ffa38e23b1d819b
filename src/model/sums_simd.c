/* A site is `width` floats: 32 in a tile, and 1 in a single configuration. Either way a stretch is
 * one run of floats, which is summed 32 at a time. */
#include "model/sums.h"

#include "kernel/vector.h"
#include "model/columns.h"

#include <string.h>

typedef struct {
  double lane[LANES_TILE];
} Sums;

/* Whether float sums of products of so many values are exact along a whole line. */
static bool fits_floats(const Model *model, int size) {
  double largest = 0, grain = 1;
  for (int c = 0; c < model->values.count; c++) {
    const double value = model->values.of[c];
    largest = fabs(value) > largest ? fabs(value) : largest;
    grain = value != (int)value ? 0.5 : grain;
    if (2 * value != (int)(2 * value))
      return false;
  }
  double bound = lattice_side(&model->lattice);
  for (int k = 0; k < size; k++)
    bound *= largest / grain;
  return bound <= 0x1p24;
}

static double unrounded(const SiteValues *values, float value) {
  int colour = 0;
  while (colour < values->count - 1 && (float)values->of[colour] != value)
    colour++;
  return values->of[colour];
}

static void add_products_slowly(const Model *model, const float *const *factors, int size,
                                int count, Sums *sums) {
  for (int i = 0; i < count; i++) {
    double product = 1;
    for (int k = 0; k < size; k++)
      product *= unrounded(&model->values, factors[k][i]);
    sums->lane[i % LANES_TILE] += product;
  }
}

ALWAYS_INLINE void add_products(const float *const *factors, int size, bool compares, int count,
                                Sums *restrict sums) {
  Vector sum[ROW_VECTORS];
  EACH_VECTOR (v)
    sum[v] = everywhere(0);
  int first = 0;
  for (; first + LANES_TILE <= count; first += LANES_TILE) {
    EACH_VECTOR (v) {
      Vector product, factor;
      memcpy(&product, factors[0] + first + v * VECTOR_LANES, sizeof product);
      for (int k = 1; k < size; k++) {
        memcpy(&factor, factors[k] + first + v * VECTOR_LANES, sizeof factor);
        if (compares)
          product = where(product == factor, everywhere(1));
        else
          product *= factor;
      }
      sum[v] += product;
    }
  }
  for (; first < count; first++) { /* only of a single configuration */
    float product = factors[0][first];
    for (int k = 1; k < size; k++)
      product *= factors[k][first];
    sums->lane[0] += product;
  }
  LanesRow row;
  EACH_VECTOR (v)
    VECTORS_OF(&row)[v] = sum[v];
  EACH_LANE (l)
    sums->lane[l] += row.lane[l];
}

static void add_cluster(const Model *model, const Cluster *cluster, const float *sites, int width,
                        Sums *sums) {
  const bool compares = model->sites == SITES_COLOURS;
  const bool is_fast = compares || fits_floats(model, cluster->size);
  for (Stretch s = stretch_start(&model->lattice, cluster->offsets, cluster->size);
       stretch_next(&s);) {
    const float *factors[MAX_CLUSTER_SIZE];
    if (!s.is_inside)
      continue;
    factors[0] = sites + (ptrdiff_t)s.starts[0] * width;
    for (int k = 1; k < cluster->size; k++)
      factors[k] = sites + (ptrdiff_t)s.starts[k] * width;
    if (!is_fast)
      add_products_slowly(model, factors, cluster->size, s.length * width, sums);
    else if (compares)
      add_products(factors, 2, true, s.length * width, sums);
    else if (cluster->size == 2)
      add_products(factors, 2, false, s.length * width, sums);
    else
      add_products(factors, cluster->size, false, s.length * width, sums);
  }
}

/* A single configuration's parts come together in lane 0. */
static void finish(int width, Sums *sums) {
  for (int l = width; l < LANES_TILE; l++)
    sums->lane[0] += sums->lane[l];
}

ALWAYS_INLINE void add_turned(const SiteValues *rounded, const double phase[2], const float *values,
                              int count, double *restrict cosines, double *restrict sines) {
  for (int i = 0; i < count; i++) {
    const double value = rounded ? unrounded(rounded, values[i]) : values[i];
    cosines[i] += phase[0] * value;
    sines[i] += phase[1] * value;
  }
}

/* Adds |sum s exp(i angle)|^2. The phases along x are the same in every line, so the lines are
 * summed first, a piece of them at a time. */
static void add_wave(const Model *model, int wave, const float *sites, int width, Sums *squares) {
  enum { PIECE = 4 * LANES_TILE };
  const int line = lattice_side(&model->lattice) * width, total = model_sites(model) * width;
  const int lines = total / line;
  const bool is_fast = fits_floats(model, 1);
  double(*phases)[2] = resize(NULL, lines, sizeof *phases);
  for (int y = 0; y < lines; y++) {
    const Offset place = lattice_place(&model->lattice, y * line / width);
    sincos(order_angle(&model->order, wave, place), &phases[y][1], &phases[y][0]);
  }
  Sums real = {0}, imaginary = {0};
  for (int first = 0; first < line; first += PIECE) {
    const int count = MIN(line - first, PIECE);
    double cosines[PIECE] = {0}, sines[PIECE] = {0};
    for (int y = 0; y < lines; y++) {
      const float *values = sites + (ptrdiff_t)y * line + first;
      if (is_fast)
        add_turned(NULL, phases[y], values, count, cosines, sines);
      else
        add_turned(&model->values, phases[y], values, count, cosines, sines);
    }
    for (int i = 0; i < count; i += width) {
      double sine = 0, cosine = 0;
      sincos(order_angle(&model->order, wave, (Offset){{(first + i) / width}}), &sine, &cosine);
      for (int l = 0; l < width; l++) {
        real.lane[l] += cosine * cosines[i + l] - sine * sines[i + l];
        imaginary.lane[l] += sine * cosines[i + l] + cosine * sines[i + l];
      }
    }
  }
  EACH_LANE (l)
    squares->lane[l] += real.lane[l] * real.lane[l] + imaginary.lane[l] * imaginary.lane[l];
  free(phases);
}

static void measure_colour_order(const Model *model, const float *sites, double *order) {
  int counts[LANES_TILE][MAX_VALUES + 1] = {0}; /* the gap spreads them over the cache */
  for (int site = model_sites(model); site > 0; site--)
    for (int l = 0; l < LANES_TILE; l++)
      counts[l][(int)*sites++ - 1]++;
  for (int l = 0; l < LANES_TILE; l++)
    order[l] = colour_order(model, counts[l]);
}

static void measure_order(const Model *model, const float *sites, int width, int lane,
                          Measurement *result) {
  const bool is_uniform = order_is_uniform(&model->order), polarized = model_is_polarized(model);
  const double count = model_sites(model);
  Sums total = {0}, squares = {0};
  if (is_uniform || polarized)
    add_cluster(model, &(Cluster){.size = 1}, sites, width, &total);
  finish(width, &total);
  for (int wave = 0; !is_uniform && wave < model->order.count; wave++)
    add_wave(model, wave, sites, width, &squares);
  for (int l = 0; l < width; l++) {
    result->magnetization[lane + l] = (is_uniform ? total.lane[l] : sqrt(squares.lane[l])) / count;
    result->columns[0][lane + l] = total.lane[l] / count;
  }
}

static void measure(const Model *model, const float *sites, int width, int lane,
                    Measurement *result) {
  const Terms *terms = &model->terms;
  const int first_column = model_is_polarized(model), columns = model_column_count(model);
  const double count = model_sites(model);
  if (model->sites == SITES_COLOURS)
    measure_colour_order(model, sites, result->magnetization);
  else
    measure_order(model, sites, width, lane, result);
  memset(result->energy + lane, 0, width * sizeof(double));
  for (int term = 0; term < terms->count; term++) {
    Sums sums = {0};
    for (int k = 0; k < terms->cluster_count; k++) {
      if (terms->term_of[k] == term) {
        const Cluster cluster = cluster_from_origin(terms_cluster(terms, k));
        add_cluster(model, &cluster, sites, width, &sums);
      }
    }
    finish(width, &sums);
    for (int l = 0; l < width; l++)
      result->energy[lane + l] -= terms->J[term] * sums.lane[l];
    for (int l = 0; l < width && first_column + term < columns; l++)
      result->columns[first_column + term][lane + l] = sums.lane[l] / count;
  }
}

void SIMD(sums_measure)(const Model *model, const LanesRow *sites, Measurement *result) {
  measure(model, (const float *)sites, LANES_TILE, 0, result);
}

void SIMD(sums_measure_one)(const Model *model, const float *sites, int lane, Measurement *result) {
  measure(model, sites, 1, lane, result);
}
