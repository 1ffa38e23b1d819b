#include "estimate/unseen.h"

#include "base/base.h"
#include "stats/rare_events.h"

/* A class that should have been seen this often is common, and its doubt fades. */
static const double COMMON = 50;
/* Stands for the shapes that are a little unlike a droplet's rectangle, and weigh as much. */
static const double ROUGHNESS = 4;
/* Keeps every error above the rounding of its sums. */
static const double LEAST_SHARE = 1e-12;
/* An estimate is withheld if a bias makes this much of its error, and this much of its value. */
static const double MOST_OF_THE_ERROR = 0.95, LARGE_PART = 0.1;

static double rarity(double sightings) {
  return 1 / (1 + pow(sightings / COMMON, 2));
}

/* Of the same size, weighed against the ordered state around them. `cost` is beta times the energy
 * of a broken bond. A droplet of several sites need not be of one colour. */
static double droplet_odds(const RareClass *droplet, int L, int colours, double cost, int bonds) {
  const int places = (droplet->width < L ? L : 1) * L * (droplet->width == droplet->height ? 1 : 2);
  const double variety =
      droplet->width * droplet->height > 1 ? ROUGHNESS * (1 + (colours - 2) * exp(-cost)) : 1;
  return variety * places * (colours - 1) * exp(-cost * bonds);
}

/* Of the states with one changed site: how much of p the net lacks, and how much of q it wastes. */
typedef struct {
  double starved, wasted;
} Mismatch;

/* Where a site's change is drawn often, the weights make up for any mismatch. */
static Mismatch mismatch_of(const Model *model, double energy, Draws draws) {
  const int sites = model_sites(model);
  const double *log_q = draws.probes->defect_log_q;
  Mismatch sum = {0};
  for (int l = 0; l < DEFECTS; l++) {
    const double states = (MAX(model->states, 2) - 1) *
                          (probes_defect_site(sites, l + 1) - probes_defect_site(sites, l));
    const double p = states * exp(-draws.beta * energy),
                 q = states * exp(fmin(log_q[l] - log_q[DEFECTS], 0));
    *(p > q ? &sum.starved : &sum.wasted) += fabs(p - q) * exp(-draws.count * q / ALLOWED_EVENTS);
  }
  return sum;
}

/* A count of mean k scatters by sqrt(k), however few were seen. A cluster update gives a droplet
 * its surroundings' colour once in `colours` sweeps, so it counts for twice as many samples. */
static void add_droplets(Unseen *unseen, const RareClass *site, Draws draws) {
  const Model *model = &unseen->basis.model;
  const int L = lattice_side(&model->lattice), colours = MAX(model->states, 2);
  const int shapes[DROPLET_SHAPES][2] = {{1, 1}, {2, 1}, {2, 2}, {L, 1}, {L, L / 2}};
  const double chances = draws.count / (draws.by_chains ? 2 * colours : 1), bond = site->energy / 4;
  const bool is_probed = draws.probes && draws.probes->defect_log_q[DEFECTS] != 0;
  const Mismatch mismatch = is_probed ? mismatch_of(model, site->energy, draws) : (Mismatch){0};
  unseen->uneven_share = mismatch.wasted;
  for (int k = 0; k < DROPLET_SHAPES; k++) {
    const int width = shapes[k][0], height = shapes[k][1];
    const int bonds = 2 * width + (width < L ? 2 * height : 0);
    RareClass *droplet = &unseen->droplets[k];
    *droplet = (RareClass){0, bonds * bond, width * height * site->magnetization, width, height};
    const double sightings = chances * droplet_odds(droplet, L, colours, draws.beta * bond, bonds);
    const double growth = exp(fmin((draws.beta - model->beta) * droplet->energy, 300));
    const double scatter = fmin(sqrt(sightings), ALLOWED_EVENTS) * rarity(sightings) / chances;
    droplet->share = growth * hypot(scatter, k == 0 ? mismatch.starved : 0);
    droplet->share = fmin(fmax(droplet->share, k == 0 ? LEAST_SHARE : 0), 0.5);
    /* A frozen run of colours has no scatter at all, and its net may waste q anywhere. */
    if (width * height <= 2 && !(is_probed && model_is_field(model)))
      unseen->uneven_share =
          fmax(unseen->uneven_share, ALLOWED_EVENTS * rarity(sightings) / chances);
  }
}

Unseen unseen_of(const MomentBasis *basis, const Moments *means, Draws draws) {
  const Model *model = &basis->model;
  Unseen unseen = {*basis, *means, .uneven_share = 0};
  RareClass site = {ALLOWED_EVENTS / (draws.count + ALLOWED_EVENTS), .width = 1, .height = 1};
  if (model->type->lowest_excitation)
    model->type->lowest_excitation(model, &site.energy, &site.magnetization);
  if (!lanes_has_colour_bonds(model) && !model_is_field(model)) { /* nothing tells its odds */
    unseen.droplets[0] = site;
    unseen.uneven_share = site.share;
  } else if (site.energy > 0 &&
             means->of[MOMENT_M] > -site.magnetization * model_sites(model) / 4) {
    add_droplets(&unseen, &site, draws); /* the order is at least half of a ground state's */
  }
  return unseen;
}

static double shift_by(const Unseen *unseen, const RareClass *class, Observable which) {
  const MomentBasis *basis = &unseen->basis;
  const Moments *means = &unseen->means;
  const Moments member = moments_of(basis, basis->origin + means->of[MOMENT_E] + class->energy,
                                    means->of[MOMENT_M] + class->magnetization);
  Moments moved = *means;
  moments_add(&moved, -class->share, means);
  moments_add(&moved, class->share, &member);
  return observable_value(which, basis, &moved, NULL) - observable_value(which, basis, means, NULL);
}

Doubt unseen_doubt(const Unseen *unseen, Observable which) {
  Doubt doubt = {0, shift_by(unseen, &unseen->other_phase, which)};
  for (int k = 0; k < DROPLET_SHAPES; k++)
    doubt.random = hypot(doubt.random, shift_by(unseen, &unseen->droplets[k], which));
  return doubt;
}

Doubt unseen_doubt_of_log_z(const Unseen *unseen) {
  Doubt doubt = {unseen->uneven_share, unseen->other_phase.share};
  for (int k = 0; k < DROPLET_SHAPES; k++)
    doubt.random = fmax(doubt.random, unseen->droplets[k].share);
  return doubt;
}

/* The Binder cumulant passes through zero, and is measured against its ordered value. */
Estimate unless_biased(Observable which, Estimate e, double bias) {
  const double size = which == OBSERVABLE_BINDER ? 2.0 / 3 : fabs(e.value);
  const bool is_biased = fabs(bias) > fmax(MOST_OF_THE_ERROR * e.error, LARGE_PART * size);
  return is_biased ? (Estimate){NAN, NAN} : e;
}
