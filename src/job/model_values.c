#include "job/model_values.h"

#include "job/keys.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NUMBERS = MAX_OFFSETS * MAX_DIMENSIONS, DEEPEST = 3 };
/* Their powers must stay within what floats can hold. */
static const double LARGEST_VALUE = 100, LARGEST_PRODUCT = 1e12;
/* In turns round the lattice. It lets 0.3333 stand for a third. */
static const double WAVE_TOLERANCE = 0.01;

bool shape_parse(const char *text, Lattice *lattice, LanesError *error) {
  *lattice = (Lattice){0, {1, 1, 1}, lattice->kind, lattice->boundary};
  for (const char *rest = text + (*text == '['); *rest && *rest != ']';) {
    char *end = NULL;
    const long side = strtol(rest, &end, 10);
    const char *next = end + strspn(end, " ");
    const size_t gap = strncmp(next, "×", strlen("×")) == 0 ? strlen("×") : strspn(next, "xX*,");
    if (end == rest || (gap == 0 && *next && *next != ']') || (gap > 0 && !next[gap]))
      return BAD(error, "'%.80s' is not a shape such as 64x16 or 8x8x32", text);
    if (lattice->dimensions == MAX_DIMENSIONS)
      return BAD(error, "a lattice has at most %d dimensions", MAX_DIMENSIONS);
    if (side < 2 || side > MAX_SIDE)
      return BAD(error, "a side is out of range; each must be from 2 to %d", MAX_SIDE);
    lattice->side[lattice->dimensions++] = (int)side;
    rest = next + gap;
  }
  return lattice->dimensions > 0 || BAD(error, "it has no sides");
}

/* Numbers that all lie equally deep in lists. */
typedef struct {
  int count;
  double of[MOST_NUMBERS];
  int closed[MOST_NUMBERS]; /* how many lists end after each */
} Numbers;

/* A decimal, or a fraction such as 1/3. */
static bool parse_number(const char *text, size_t length, double *value, LanesError *error) {
  static const JobKey any = {"", KEY_REAL, .min = -1e9, .max = 1e9};
  char *copy = text_of("%.*s", (int)length, text), *below = copy;
  long double top = 0, bottom = 1;
  const char *above = strsep(&below, "/");
  const bool ok = key_parse_number(&any, above, &top, error) &&
                  (!below || key_parse_number(&any, below, &bottom, error));
  free(copy);
  *value = (double)top / (double)bottom + 0.0;
  return (ok && isfinite(*value)) ||
         BAD(error, "'%.*s' is not a number", (int)MIN(length, 80), text);
}

static bool parse_numbers(const char *text, int depth, const char *example, Numbers *numbers,
                          LanesError *error) {
  int level = 0;
  bool is_empty = true;
  numbers->count = 0;
  for (text += strspn(text, ", "); *text; text += strspn(text, ", ")) {
    size_t length = 1;
    if (*text == '[' && level < depth && (level > 0 || numbers->count == 0)) {
      level++;
      is_empty = true;
    } else if (*text == ']' && level > 0 && !is_empty) {
      level--;
      numbers->closed[numbers->count - 1]++;
    } else if (strchr("[]", *text) || level != depth) {
      break;
    } else if (numbers->count == MOST_NUMBERS) {
      return BAD(error, "it is too long; all terms together may have %d offsets", MAX_OFFSETS);
    } else {
      for (length = strcspn(text, "[],"); text[length - 1] == ' ';)
        length--;
      if (!parse_number(text, length, &numbers->of[numbers->count], error))
        return false;
      numbers->closed[numbers->count++] = 0;
      is_empty = false;
    }
    text += length;
  }
  return (!*text && level == 0 && numbers->count > 0) || BAD(error, "write it as %s", example);
}

/* The innermost list that starts at `first` must have a number for each axis. */
static bool check_dimension(const Numbers *numbers, int first, const char *what,
                            const Lattice *lattice, LanesError *error) {
  int count = 1;
  while (!numbers->closed[first + count - 1])
    count++;
  return count == lattice->dimensions ||
         BAD(error, "%s has the dimension %d, but the lattice has %d", what, count,
             lattice->dimensions);
}

static int descending(const void *a, const void *b) {
  return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

bool site_values_parse(const char *text, SiteValues *values, LanesError *error) {
  Numbers numbers;
  if (!parse_numbers(text, 1, "a list of numbers, such as [-1, 0, 1]", &numbers, error))
    return false;
  if (numbers.count < 2 || numbers.count > MAX_VALUES)
    return BAD(error, "a site holds one of 2 to %d values", MAX_VALUES);
  qsort(numbers.of, numbers.count, sizeof(double), descending);
  *values = (SiteValues){.count = numbers.count};
  for (int c = 0; c < numbers.count; c++) {
    values->of[c] = numbers.of[c];
    if (fabs(values->of[c]) > LARGEST_VALUE)
      return BAD(error, "%g is out of range; a value must be from %g to %g", values->of[c],
                 -LARGEST_VALUE, LARGEST_VALUE);
    if (c > 0 && (float)values->of[c] == (float)values->of[c - 1])
      return BAD(error, "the value %g is there twice", values->of[c]);
  }
  return true;
}

bool order_parse(const char *text, Model *model, LanesError *error) {
  const Lattice *lattice = &model->lattice;
  Numbers numbers;
  if (!parse_numbers(text, 2, "a list of wave vectors, such as [[0.5, 0], [0, 0.5]]", &numbers,
                     error))
    return false;
  Order *order = &model->order;
  *order = (Order){0};
  for (int first = 0; first < numbers.count; first += lattice->dimensions, order->count++) {
    if (order->count == MAX_WAVE_VECTORS)
      return BAD(error, "an order may have at most %d wave vectors", MAX_WAVE_VECTORS);
    if (!check_dimension(&numbers, first, "a wave vector", lattice, error))
      return false;
    for (int axis = 0; axis < lattice->dimensions; axis++) {
      const double k = numbers.of[first + axis], side = lattice->side[axis];
      const bool wraps = lattice_wraps(lattice, axis);
      if (fabs(k) > 1)
        return BAD(error, "%g is out of range; wave vectors are in turns, from -1 to 1", k);
      if (wraps && fabs(remainder(k * side, 1)) > WAVE_TOLERANCE)
        return BAD(error,
                   "this order does not fit the lattice: %g times the periodic side %g is not a "
                   "whole number. Change the side, or write a fraction such as 1/3",
                   k, side);
      order->k[order->count][axis] = fabs(k) == 1 ? 0 : (wraps ? round(k * side) / side : k) + 0.0;
    }
  }
  return true;
}

static bool add_cluster(const Cluster *cluster, Model *model, LanesError *error) {
  const SiteValues *values = &model->values;
  for (int axis = 0; axis < model->lattice.dimensions; axis++)
    if (cluster_extent(cluster, axis) > MAX_RANGE)
      return BAD(error, "a cluster's range may be at most %d along each axis", MAX_RANGE);
  if (cluster_wraps_onto_itself(cluster, &model->lattice))
    return BAD(error,
               "a cluster wraps onto itself: two of its offsets are one site on the %s lattice",
               lattice_shape_text(&model->lattice).text);
  if (pow(fmax(values->of[0], -values->of[values->count - 1]), cluster->size) > LARGEST_PRODUCT)
    return BAD(error, "a product of %d such values can exceed %g", cluster->size, LARGEST_PRODUCT);
  return terms_add_cluster(&model->terms, cluster) ||
         BAD(error, "all terms together may have at most %d clusters and %d offsets", MAX_CLUSTERS,
             MAX_OFFSETS);
}

bool clusters_parse(const char *text, int term, Model *model, LanesError *error) {
  const int dimensions = model->lattice.dimensions;
  Numbers numbers;
  if (!parse_numbers(text, DEEPEST,
                     "a list of clusters, each a list of offsets with a number for each "
                     "dimension, such as [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]",
                     &numbers, error))
    return false;
  Cluster cluster = {.term = term};
  for (int first = 0; first < numbers.count; first += dimensions) {
    if (!check_dimension(&numbers, first, "an offset", &model->lattice, error))
      return false;
    if (cluster.size == MAX_CLUSTER_SIZE)
      return BAD(error, "a cluster may have at most %d offsets", MAX_CLUSTER_SIZE);
    for (int axis = 0; axis < dimensions; axis++) {
      const double step = numbers.of[first + axis];
      if (step != floor(step) || fabs(step) > MAX_SIDE)
        return BAD(error, "an offset is whole numbers with a range of at most %d, and %g is not",
                   MAX_RANGE, step);
      cluster.offsets[cluster.size].of[axis] = (int)step;
    }
    cluster.size++;
    if (numbers.closed[first + dimensions - 1] > 1) {
      if (!add_cluster(&cluster, model, error))
        return false;
      cluster.size = 0;
    }
  }
  return true;
}

/* As a fraction where that is shorter. */
static void append_number(double value, bool is_first, char *text, size_t size) {
  RealText number = real_text(value);
  for (int below = 3; strlen(number.text) > 12 && below <= MAX_SIDE; below++)
    if (round(value * below) / below == value)
      snprintf(number.text, sizeof number.text, "%.0f/%d", round(value * below), below);
  append(text, size, "%s%s", is_first ? "[" : ", ", number.text);
}

void site_values_format(const SiteValues *values, char *text, size_t size) {
  *text = '\0';
  for (int c = values->count - 1; c >= 0; c--)
    append_number(values->of[c], !*text, text, size);
  append(text, size, "]");
}

void order_format(const Model *model, char *text, size_t size) {
  snprintf(text, size, "[");
  for (int wave = 0; wave < model->order.count; wave++) {
    for (int axis = 0; axis < model->lattice.dimensions; axis++)
      append_number(model->order.k[wave][axis], axis == 0, text, size);
    append(text, size, "]%s", wave + 1 < model->order.count ? ", " : "]");
  }
}

void clusters_format(const Model *model, int term, char *text, size_t size) {
  snprintf(text, size, "[");
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    for (int i = 0; cluster.term == term && i < cluster.size; i++) {
      append(text, size, "%s", i > 0 ? ", " : text[1] ? ", [" : "[");
      for (int axis = 0; axis < model->lattice.dimensions; axis++)
        append_number(cluster.offsets[i].of[axis], axis == 0, text, size);
      append(text, size, "%s", i + 1 < cluster.size ? "]" : "]]");
    }
  }
  append(text, size, "]");
}
