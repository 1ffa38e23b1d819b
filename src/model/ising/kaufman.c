/* The Ising partition function on a torus (Kaufman, Phys. Rev. 76, 1232):
 *
 *   Z = 1/2 (2 sinh 2b)^(N/2) sum over odd and even k < 2L of
 *       [prod_k 2 cosh(L g_k / 2) + prod_k 2 sinh(L g_k / 2)],
 *   cosh g_k = cosh 2b coth 2b - cos(pi k / L),   g_0 = 2b + ln tanh b, with its sign.
 *
 * Every quantity carries its first two derivatives in b, so no differences are taken. */
#include "model/ising/ising.h"

#include <tgmath.h>

typedef long double Real;

typedef struct {
  Real value, first, second;
} Jet;

/* f(x), given f and its two derivatives at x.value */
static Jet chain(Jet x, Real f, Real df, Real ddf) {
  return (Jet){f, df * x.first, ddf * x.first * x.first + df * x.second};
}

static Jet affine(Real factor, Jet x, Real offset) {
  return chain(x, factor * x.value + offset, factor, 0);
}

static Jet plus(Jet a, Jet b) {
  return (Jet){a.value + b.value, a.first + b.first, a.second + b.second};
}

static Jet times(Jet a, Jet b) {
  return (Jet){a.value * b.value, a.first * b.value + a.value * b.first,
               a.second * b.value + 2 * a.first * b.first + a.value * b.second};
}

static Jet jet_exp(Jet x) {
  const Real e = exp(x.value);
  return chain(x, e, e, e);
}

static Jet jet_log(Jet x) {
  return chain(x, log(x.value), 1 / x.value, -1 / (x.value * x.value));
}

static Jet gamma_k(int L, int k, Real b) {
  const Real s = sinh(2 * b), c = cosh(2 * b);
  if (k == 0)
    return (Jet){2 * b + log(tanh(b)), 2 + 2 / s, -4 * c / (s * s)};
  const Jet sinh_2b = {s, 2 * c, 4 * s};
  const Jet x = chain(sinh_2b, s + 1 / s - cos(M_PIl * k / L), 1 - 1 / (s * s), 2 / (s * s * s));
  const Real root = sqrt((x.value - 1) * (x.value + 1));
  return chain(x, acosh(x.value), 1 / root, -x.value / (root * root * root));
}

/* The logarithm of the two products for one parity of k. exp(L |g| / 2) is taken out of each
 * factor, which leaves 1 +- exp(-L |g|): harmless where g_0 passes through zero. */
static Jet log_products(int L, int parity, Real b) {
  Jet log_scale = {0}, cosh_part = {1, 0, 0}, sinh_part = {1, 0, 0};
  for (int k = parity; k < 2 * L; k += 2) {
    const Jet g = gamma_k(L, k, b);
    const Real sign = g.value < 0 ? -1 : 1;
    const Jet small = jet_exp(affine(-sign * L, g, 0));
    log_scale = plus(log_scale, affine(sign * L / 2, g, 0));
    cosh_part = times(cosh_part, affine(1, small, 1));
    sinh_part = times(sinh_part, affine(-sign, small, sign));
  }
  return plus(log_scale, cosh_part.value + sinh_part.value > 0 ? jet_log(plus(cosh_part, sinh_part))
                                                               : (Jet){-INFINITY, 0, 0});
}

static Jet log_z(int L, Real b) {
  const Real N = (Real)L * L;
  if (b < 1e-8L) /* the formula is singular at 0; the series' next term is of order b^3 */
    return (Jet){N * (M_LN2l + b * b), 2 * N * b, 2 * N};
  const Jet odd = log_products(L, 1, b), even = log_products(L, 0, b);
  const Jet ratio = jet_exp(plus(even, affine(-1, odd, 0)));
  const Jet prefactor = jet_log((Jet){2 * sinh(2 * b), 4 * cosh(2 * b), 8 * sinh(2 * b)});
  return plus(affine(N / 2, prefactor, -M_LN2l), plus(odd, jet_log(affine(1, ratio, 1))));
}

void ising_kaufman(int L, double beta, ExactResults *result) {
  const Real N = (Real)L * L;
  const Jet z = log_z(L, beta);
  result->log_z = (double)z.value;
  result->energy = (double)(0 - z.first / N);
  result->entropy = (double)((z.value - beta * z.first) / N);
  result->specific_heat = (double)fmax(beta * beta * z.second / N, 0);
}
