/* A field's rough sizes. They take every site for one in the bulk. */

#include "model/field.h"

enum { POINTS = 128, BISECTIONS = 40 };
/* How far ln p has fallen at the ends of the field's range. */
static const double DEPTH = 18;

static int neighbours_in(const Lattice *lattice) {
  return 2 * lattice_bond_count(lattice);
}

/* <phi^2> under kappa (grad phi)^2 + mass phi^2. The sum over the last momentum has a closed form.
 * The others take at most 64 values in three dimensions, and diagonal bonds count as straight. */
static double gaussian_variance(const Lattice *lattice, double kappa, double mass) {
  const int last = lattice->dimensions - 1, L = lattice->side[last];
  Lattice plane = {lattice->dimensions, {1, 1, 1}, LATTICE_SQUARE, BOUNDARY_PERIODIC};
  for (int axis = 0; axis < last; axis++)
    plane.side[axis] = last == 2 ? MIN(lattice->side[axis], 64) : lattice->side[axis];
  kappa *= (double)lattice_bond_count(lattice) / lattice->dimensions;
  double total = 0;
  for (int mode = 0; mode < lattice_sites(&plane); mode++) {
    const double low = mass + kappa * lattice_momentum_squared(&plane, lattice_place(&plane, mode));
    const double root = sqrt(low * (low + 4 * kappa));
    total += 1 / (root * tanh(L * asinh(sqrt(low / (4 * kappa)))));
  }
  return total / (2 * lattice_sites(&plane));
}

/* Hartree's condition: the mass is U's, plus 6 lambda <phi^2>. */
static double gaussian_mass(const Lattice *lattice, FieldAction s) {
  double low = log(1e-12), high = log(1e12);
  for (int round = 0; round < BISECTIONS; round++) {
    const double middle = (low + high) / 2, mass = exp(middle);
    *(mass > s.mass + 6 * s.lambda * gaussian_variance(lattice, s.kappa, mass) ? &high : &low) =
        middle;
  }
  return exp(high);
}

/* A site costs at least U, and fluctuates no more than the best Gaussian does. Each open axis is a
 * mirror that may double the variance, and its edge terms draw a site out of U's wells. */
static void find_range(const Lattice *lattice, FieldAction s, FieldScales *scales) {
  double variance = gaussian_variance(lattice, s.kappa, scales->gaussian_mass), edges = 0;
  for (int axis = 0; axis < lattice->dimensions; axis++) {
    variance *= lattice_wraps(lattice, axis) ? 1 : 2;
    edges +=
        lattice_wraps(lattice, axis) ? 0 : (1 + (lattice->kind == LATTICE_TRIANGULAR)) * s.edge;
  }
  const double reach = sqrt(2 * DEPTH * variance);
  if (s.mass < 0) {
    const double well = -s.mass / (2 * s.lambda), rise = sqrt(DEPTH / s.lambda);
    scales->inner = sqrt(fmax(well - edges / (2 * s.lambda) - rise, 0));
    scales->outer = fmin(sqrt(well + rise), sqrt(well) + reach);
  } else {
    scales->outer =
        fmin(sqrt(2 * DEPTH / (s.mass + sqrt(s.mass * s.mass + 4 * s.lambda * DEPTH))), reach);
  }
}

/* One site whose z neighbours are at `mean`: sets its own mean and rms. */
static void respond(FieldAction s, int z, double mean, FieldScales *scales) {
  double phi[POINTS], log_p[POINTS], top = -INFINITY, total = 0, first = 0, second = 0;
  for (int i = 0; i < POINTS; i++) {
    phi[i] = scales->inner + (scales->outer - scales->inner) * (i + 0.5) / POINTS;
    log_p[i] = 2 * z * s.kappa * mean * phi[i] - field_site_potential(s, z, phi[i]);
    top = fmax(top, log_p[i]);
  }
  for (int i = 0; i < POINTS; i++) {
    const double along = exp(log_p[i] - top),
                 against = along * exp(-4 * z * s.kappa * mean * phi[i]);
    total += along + against;
    first += (along - against) * phi[i];
    second += (along + against) * phi[i] * phi[i];
  }
  scales->mean = first / total;
  scales->rms = sqrt(second / total);
}

static double well_bottom(FieldAction s) {
  return s.mass < 0 ? sqrt(-s.mass / (2 * s.lambda)) : 0;
}

bool field_keeps_to_a_well(const Model *model) {
  const FieldAction s = model->action;
  return -model_sites(model) * field_potential(s, well_bottom(s)) > 8;
}

FieldScales field_scales(const Model *model) {
  const FieldAction s = model->action;
  const int z = neighbours_in(&model->lattice);
  FieldScales scales = {.gaussian_mass = gaussian_mass(&model->lattice, s)};
  find_range(&model->lattice, s, &scales);
  double low = 0, high = s.mass < 0 ? scales.outer : 0;
  for (int round = 0; round < BISECTIONS / 2 && high > 0; round++) {
    const double middle = (low + high) / 2;
    respond(s, z, middle, &scales);
    *(scales.mean > middle ? &low : &high) = middle;
  }
  respond(s, z, low, &scales);
  /* A very wide range hides a site between the points. Its well is then harmonic. */
  if (field_keeps_to_a_well(model) &&
      (scales.outer - scales.inner) * sqrt(2 * z * s.kappa) > 1.5 * POINTS)
    scales.mean = scales.rms = well_bottom(s);
  /* <V''> is <V'^2>, the inverse square of the length on which p varies. */
  scales.width = 1 / sqrt(2 * s.mass + 2 * z * s.kappa + 12 * s.lambda * scales.rms * scales.rms);
  return scales;
}

bool field_is_light(const Model *model) {
  const FieldScales scales = model->scales;
  return 1 / (2 * scales.gaussian_mass * model_sites(model)) > 8 * scales.rms * scales.rms;
}

/* The field's size is the bottom of U's well, and the drift of its mean about that. At the limit,
 * floats are at most an eighth of a width apart. */
bool field_fits_floats(const Model *model) {
  const FieldAction s = model->action;
  const double sites = model_sites(model);
  const double bottom = well_bottom(s), drift = fmin(sqrt(DEPTH / (sites * fabs(s.mass))),
                                                     pow(DEPTH / (sites * s.lambda), 0.25));
  const double stiffness =
      2 * s.mass + 2 * neighbours_in(&model->lattice) * s.kappa + 12 * s.lambda * bottom * bottom;
  return (bottom + drift) * sqrt(stiffness) <= 1e6;
}

/* A jump against z neighbours costs 4 z kappa v^2. */
bool field_has_spins(const Model *model) {
  const FieldAction s = model->action;
  const int z = neighbours_in(&model->lattice);
  const double quadratic = s.mass + z * s.kappa,
               well = quadratic < 0 ? -quadratic / (2 * s.lambda) : 0;
  return s.lambda * well * well > 4 && model_sites(model) * exp(-4 * z * s.kappa * well) > 1e-6;
}
