/* The rough sizes of the phi^4 field. */
#include "base/base.h"
#include "model/phi4/phi4.h"

enum { POINTS = 128, BISECTIONS = 40 };
/* How far ln p has fallen at the ends of the field's range. */
static const double DEPTH = 18;

/* <phi^2> under kappa (grad phi)^2 + mass phi^2. The sum over one momentum has a closed form. */
static double gaussian_variance(int L, double kappa, double mass) {
  double total = 0;
  for (int x = 0; x < L; x++) {
    const double low = mass + kappa * lattice_momentum_squared(L, x, 0);
    const double root = sqrt(low * (low + 4 * kappa));
    total += 1 / (root * tanh(L * asinh(sqrt(low / (4 * kappa)))));
  }
  return total / (2 * L);
}

/* Hartree's condition: the mass is U's, plus 6 lambda <phi^2>. */
static double gaussian_mass(int L, Phi4Action s) {
  double low = log(1e-12), high = log(1e12);
  for (int round = 0; round < BISECTIONS; round++) {
    const double middle = (low + high) / 2, mass = exp(middle);
    *(mass > s.mass + 6 * s.lambda * gaussian_variance(L, s.kappa, mass) ? &high : &low) = middle;
  }
  return exp(high);
}

/* A site costs at least U, and fluctuates no more than the best Gaussian does. */
static void find_range(int L, Phi4Action s, Phi4Scales *scales) {
  const double reach = sqrt(2 * DEPTH * gaussian_variance(L, s.kappa, scales->gaussian_mass));
  if (s.mass < 0) {
    const double well = -s.mass / (2 * s.lambda), rise = sqrt(DEPTH / s.lambda);
    scales->inner = sqrt(fmax(well - rise, 0));
    scales->outer = fmin(sqrt(well + rise), sqrt(well) + reach);
  } else {
    scales->outer =
        fmin(sqrt(2 * DEPTH / (s.mass + sqrt(s.mass * s.mass + 4 * s.lambda * DEPTH))), reach);
  }
}

/* One site whose four neighbours are at `mean`: sets its own mean and rms. */
static void respond(Phi4Action s, double mean, Phi4Scales *scales) {
  double phi[POINTS], log_p[POINTS], top = -INFINITY, total = 0, first = 0, second = 0;
  for (int i = 0; i < POINTS; i++) {
    phi[i] = scales->inner + (scales->outer - scales->inner) * (i + 0.5) / POINTS;
    log_p[i] = 8 * s.kappa * mean * phi[i] - phi4_site_potential(s, phi[i]);
    top = fmax(top, log_p[i]);
  }
  for (int i = 0; i < POINTS; i++) {
    const double along = exp(log_p[i] - top), against = along * exp(-16 * s.kappa * mean * phi[i]);
    total += along + against;
    first += (along - against) * phi[i];
    second += (along + against) * phi[i] * phi[i];
  }
  scales->mean = first / total;
  scales->rms = sqrt(second / total);
}

static double well_bottom(Phi4Action s) {
  return s.mass < 0 ? sqrt(-s.mass / (2 * s.lambda)) : 0;
}

bool phi4_keeps_to_a_well(const LanesModel *model) {
  const Phi4Action s = phi4_action(model);
  return -lanes_site_count(model) * phi4_potential(s, well_bottom(s)) > 8;
}

Phi4Scales phi4_scales(const LanesModel *model) {
  const Phi4Action s = phi4_action(model);
  Phi4Scales scales = {.gaussian_mass = gaussian_mass(model->L, s)};
  find_range(model->L, s, &scales);
  double low = 0, high = s.mass < 0 ? scales.outer : 0;
  for (int round = 0; round < BISECTIONS / 2 && high > 0; round++) {
    const double middle = (low + high) / 2;
    respond(s, middle, &scales);
    *(scales.mean > middle ? &low : &high) = middle;
  }
  respond(s, low, &scales);
  /* A very wide range hides a site between the points. Its well is then harmonic. */
  if (phi4_keeps_to_a_well(model) &&
      (scales.outer - scales.inner) * sqrt(8 * s.kappa) > 1.5 * POINTS)
    scales.mean = scales.rms = well_bottom(s);
  /* <V''> is <V'^2>, the inverse square of the length on which p varies. */
  scales.width = 1 / sqrt(2 * s.mass + 8 * s.kappa + 12 * s.lambda * scales.rms * scales.rms);
  return scales;
}

bool phi4_is_light(const LanesModel *model) {
  const Phi4Scales scales = phi4_scales(model);
  return 1 / (2 * scales.gaussian_mass * lanes_site_count(model)) > 8 * scales.rms * scales.rms;
}

/* The field's size is the bottom of U's well, and the drift of its mean about that. At the limit,
 * floats are at most an eighth of a width apart. */
bool phi4_fits_floats(const LanesModel *model) {
  const Phi4Action s = phi4_action(model);
  const double sites = lanes_site_count(model);
  const double bottom = well_bottom(s), drift = fmin(sqrt(DEPTH / (sites * fabs(s.mass))),
                                                     pow(DEPTH / (sites * s.lambda), 0.25));
  const double stiffness = 2 * s.mass + 8 * s.kappa + 12 * s.lambda * bottom * bottom;
  return (bottom + drift) * sqrt(stiffness) <= 1e6;
}

/* A jump against four neighbours costs 16 kappa v^2. */
bool phi4_has_spins(const LanesModel *model) {
  const Phi4Action s = phi4_action(model);
  const double quadratic = s.mass + 4 * s.kappa,
               well = quadratic < 0 ? -quadratic / (2 * s.lambda) : 0;
  return s.lambda * well * well > 4 && lanes_site_count(model) * exp(-16 * s.kappa * well) > 1e-6;
}
