/* Householder reflections make the matrix tridiagonal, and implicit QR steps with Wilkinson's shift
 * make it diagonal. Both act on whole lines, so no sum depends on the width of a vector. */
#include "kernel/eigen.h"

#include "base/base.h"
#include "kernel/vector.h"

#include <float.h>
#include <math.h>

typedef union {
  double at[EIGEN_MOST];
  Doubles vectors[EIGEN_MOST / DOUBLE_LANES];
  LanesRow alignment;
} Line;

/* At every stage, the matrix that was given is basis^T T basis. */
typedef struct {
  int n, vectors; /* in a line */
  Line basis[EIGEN_MOST];
  double diagonal[EIGEN_MOST], beside[EIGEN_MOST]; /* of T; beside[k] joins k and k + 1 */
} Reduction;

ALWAYS_INLINE void add_line(Line *to, double factor, const Line *from, int first, int end) {
  for (int v = first; v < end; v++)
    to->vectors[v] += factor * from->vectors[v];
}

/* The u of the reflection 1 - u u^T that clears `line` beyond k + 1, and what it leaves at k + 1.
 * False if that is clear already. */
static bool find_reflection(const Line *line, int k, int n, Line *u, double *left) {
  double beyond = 0;
  for (int i = k + 2; i < n; i++)
    beyond += line->at[i] * line->at[i];
  const double next = *left = line->at[k + 1];
  if (beyond < DBL_MIN)
    return false;
  *left = -copysign(sqrt(next * next + beyond), next);
  const double scale = 1 / sqrt(*left * (*left - next));
  *u = (Line){0};
  u->at[k + 1] = scale * (next - *left);
  for (int i = k + 2; i < n; i++)
    u->at[i] = scale * line->at[i];
  return true;
}

static void make_tridiagonal(Line *a, Reduction *r) {
  const int n = r->n, end = r->vectors;
  for (int k = 0; k < n; k++) {
    Line u, w = {0}, shadow = {0};
    r->diagonal[k] = a[k].at[k];
    if (k + 1 == n || !find_reflection(&a[k], k, n, &u, &r->beside[k]))
      continue;
    const int first = (k + 1) / DOUBLE_LANES;
    for (int i = k + 1; i < n; i++) {
      add_line(&w, u.at[i], &a[i], first, end);
      add_line(&shadow, u.at[i], &r->basis[i], 0, end);
    }
    double along = 0;
    for (int i = k + 1; i < n; i++)
      along += u.at[i] * w.at[i];
    add_line(&w, -along / 2, &u, first, end);
    for (int i = k + 1; i < n; i++) {
      for (int v = first; v < end; v++)
        a[i].vectors[v] -= u.at[i] * w.vectors[v] + w.at[i] * u.vectors[v];
      add_line(&r->basis[i], -u.at[i], &shadow, 0, end);
    }
  }
}

/* On the lines from `first` to `last`, which T joins to no others. */
static void qr_step(Reduction *r, int first, int last) {
  double *d = r->diagonal, *e = r->beside;
  const double gap = (d[last - 1] - d[last]) / 2, square = e[last - 1] * e[last - 1];
  const double shift = d[last] - square / (gap + copysign(sqrt(gap * gap + square), gap));
  double x = d[first] - shift, bulge = e[first];
  for (int k = first; k < last; k++) {
    const double length = sqrt(x * x + bulge * bulge), c = x / length, s = bulge / length;
    if (k > first)
      e[k - 1] = length;
    const double t = s * (d[k + 1] - d[k]) + 2 * c * e[k];
    d[k] += s * t;
    d[k + 1] -= s * t;
    x = e[k] = c * t - e[k];
    if (k + 1 < last) {
      bulge = s * e[k + 1];
      e[k + 1] *= c;
    }
    Doubles *upper = r->basis[k].vectors, *lower = r->basis[k + 1].vectors;
    for (int v = 0, end = r->vectors; v < end; v++) {
      const Doubles p = upper[v], q = lower[v];
      upper[v] = c * p + s * q;
      lower[v] = c * q - s * p;
    }
  }
}

/* A joint counts as cut once floats could not show it beside its ends, or it is below `noise`. */
static bool is_cut(const Reduction *r, int k, double noise) {
  return fabs(r->beside[k]) <=
         noise + FLT_EPSILON / 2 * (fabs(r->diagonal[k]) + fabs(r->diagonal[k + 1]));
}

static bool make_diagonal(Reduction *r, double noise) {
  int steps_left = 30 * r->n; /* about 1.5 n are needed */
  for (int last = r->n - 1; last > 0;) {
    int first = last;
    while (first > 0 && !is_cut(r, first - 1, noise))
      first--;
    if (first > 0)
      r->beside[first - 1] = 0;
    if (first == last)
      last--;
    else if (steps_left-- > 0)
      qr_step(r, first, last);
    else
      return false;
  }
  return true;
}

bool SIMD(eigenvectors)(int n, int stride, const float *matrix, float *vectors) {
  Reduction r = {.n = n, .vectors = CEIL_DIV(n, DOUBLE_LANES)};
  Line a[EIGEN_MOST] = {0};
  double size = 0;
  for (int i = 0; i < n; i++) {
    r.basis[i].at[i] = 1;
    for (int j = i; j < n; j++) {
      a[i].at[j] = a[j].at[i] = matrix[i * stride + j];
      size += fabs(a[i].at[j]);
    }
  }
  if (!isfinite(size))
    return false;
  make_tridiagonal(a, &r);
  if (!make_diagonal(&r, DBL_EPSILON * size))
    return false;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      vectors[i * stride + j] = (float)r.basis[i].at[j];
  return true;
}
