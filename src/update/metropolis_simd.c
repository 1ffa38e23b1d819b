#include "kernel/elementary.h"
#include "model/field.h"
#include "update/metropolis_sweep.h"
#include "update/xoshiro.h"

#include <string.h>

/* A move that costs x = t dH is made with the chance exp(-max(x, 0)) / (1 + TIE exp(-|x|)). That
 * keeps detailed balance. Metropolis's own rule, TIE = 0, would make every free move, and so run in
 * circles at beta = 0 or along a chain. */
static const float TIE = 0.25F;
/* The largest shift of a field, in widths of a site. */
static const double SHIFT = 3;
/* With a mass below this part of its stiffness, single sites move the mean field too slowly. */
static const double LIGHT = 0.1;
/* So many tries in a sweep let it forget where it was. */
enum { WHOLE_SHIFTS = 6 };
/* The changes of so many sites are summed as floats. */
enum { FLOAT_RUN = 256 };

typedef enum { TWO_VALUES, MANY_VALUES, COLOURS, FIELD } Kernel;

typedef union {
  _Alignas(64) float of[TABLE_SIZE];
  uint32_t words[TABLE_SIZE];
} Table;

/* What stays the same during a sweep. */
typedef struct {
  Table chances; /* of moves, by their steps of energy, as the highest word that makes them */
  Table decay;   /* for colours: exp(-t J n) */
  const float *values;
  int value_count;
  uint32_t exchange; /* the bits in which two values differ */
  float t, per_step;
  float J; /* of colours, and of a field's bonds */
  float shift, lambda, masses[MAX_NEIGHBOURS + 1];
} Rules;

/* Only the lowest four bits of an index count. */
ALWAYS_INLINE Vector look_up(const float *table, Integers index) {
#if defined(__AVX512F__)
  return _mm512_permutexvar_ps((__m512i)index, *(const Vector *)table);
#elif defined(__AVX2__)
  return _mm256_blendv_ps(_mm256_permutevar8x32_ps(((const Vector *)table)[0], (__m256i)index),
                          _mm256_permutevar8x32_ps(((const Vector *)table)[1], (__m256i)index),
                          (Vector)((Words)index << 28));
#else
  index &= TABLE_SIZE - 1;
  return (Vector){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

/* The chance of a move, as a fraction. */
typedef struct {
  Vector above, below;
} Chance;

ALWAYS_INLINE Chance chance_of(Vector x) {
  Vector e;
  _Pragma("omp simd") for (int l = 0; l < VECTOR_LANES; l++) e[l] = exp_of_minus(fabsf(x[l]));
  const Vector below = 1 + TIE * e;
  return (Chance){either(x < 0, everywhere(1), e), below};
}

ALWAYS_INLINE Integers accepts(Vector x, Words random) {
  const Chance chance = chance_of(x);
  return uniforms_of(random) * chance.below <= chance.above;
}

ALWAYS_INLINE Integers accepts_by_table(const Rules *rules, Vector change, Words random) {
  const Vector steps = change * rules->per_step + 0x1.8p23F; /* rounded, in the low bits */
  return random < (Words)look_up(rules->chances.of, (Integers)steps);
}

ALWAYS_INLINE Vector value_of(const Rules *rules, Integers colour) {
  Vector value = look_up(rules->values, colour);
  for (int first = TABLE_SIZE; first < rules->value_count; first += TABLE_SIZE)
    value = either(colour >= first, look_up(rules->values + first, colour), value);
  return value;
}

/* Any value but the site's own, each with the same chance. */
ALWAYS_INLINE Vector proposal(Kernel kernel, const Rules *rules, Vector s, RandomBlock *random,
                              int v) {
  if (kernel == TWO_VALUES)
    return (Vector)((Words)s ^ rules->exchange);
  const int last = rules->value_count - 1;
  const Vector value = value_of(rules, integers_below(xoshiro_next(random, v), last));
  return either(value == s, everywhere(rules->values[last]), value);
}

ALWAYS_INLINE void add_product_changes(const Neighbourhood *n, const LanesRow *site,
                                       const Vector *proposed, Vector *change) {
  const int *delta = n->deltas;
  for (const ProductCoupling *p = n->products; p < n->products + n->product_count; p++) {
    Vector part[ROW_VECTORS];
    EACH_VECTOR (v) {
      Vector before = VECTORS_OF(site)[v], after = proposed[v];
      for (int power = 1; power < p->power; power++) {
        before *= VECTORS_OF(site)[v];
        after *= proposed[v];
      }
      part[v] = p->J * (before - after);
    }
    for (int k = 0; k < p->others; k++, delta++)
      EACH_VECTOR (v)
        part[v] *= VECTORS_OF(site + *delta)[v];
    EACH_VECTOR (v)
      change[v] += part[v];
  }
}

ALWAYS_INLINE void update_value(Kernel kernel, bool by_table, const Rules *rules,
                                const Neighbourhood *n, int pair_count, LanesRow *site,
                                RandomBlock *random, Vector *h) {
  Vector field[ROW_VECTORS], proposed[ROW_VECTORS], change[ROW_VECTORS];
  EACH_VECTOR (v)
    field[v] = everywhere(n->field);
  _Pragma("GCC unroll 8") for (int k = 0; k < pair_count; k++) {
    const PairCoupling pair = n->pairs[k];
    EACH_VECTOR (v)
      field[v] += pair.J * VECTORS_OF(site + pair.delta)[v];
  }
  EACH_VECTOR (v) {
    proposed[v] = proposal(kernel, rules, VECTORS_OF(site)[v], random, v);
    change[v] = (VECTORS_OF(site)[v] - proposed[v]) * field[v];
  }
  add_product_changes(n, site, proposed, change);
  EACH_VECTOR (v) {
    const Words word = xoshiro_next(random, v);
    const Integers moves =
        by_table ? accepts_by_table(rules, change[v], word) : accepts(rules->t * change[v], word);
    VECTORS_OF(site)[v] = either(moves, proposed[v], VECTORS_OF(site)[v]);
    h[v] += where(moves, change[v]);
  }
}

/* A heat bath. A colour that n neighbours have weighs exp(t J n): 1 as "any colour", and the rest
 * shared among those neighbours. Rare choices come first, where a uniform number is finest. */
ALWAYS_INLINE Vector update_colour(const Rules *rules, const Neighbourhood *n, int count,
                                   LanesRow *site, RandomBlock *random, int v) {
  static const Table inverse = {{0, 1, 1 / 2.0F, 1 / 3.0F, 1 / 4.0F, 1 / 5.0F, 1 / 6.0F}};
  Vector colours[MAX_NEIGHBOURS] = {0}, weights[MAX_NEIGHBOURS] = {0};
  Vector alike[MAX_NEIGHBOURS] = {0}, largest = {0}; /* numbers of neighbours of one colour */
  UNROLL for (int k = 0; k < count; k++) {
    colours[k] = VECTORS_OF(site + n->pairs[k].delta)[v];
    alike[k] = everywhere(1);
    UNROLL for (int j = 0; j < k; j++) {
      const Vector same = where(colours[j] == colours[k], everywhere(1));
      alike[j] += same;
      alike[k] += same;
    }
  }
  UNROLL for (int k = 0; k < count; k++) {
    largest = larger(largest, alike[k]);
  }
  const Vector any = look_up(rules->decay.of, truncated(largest));
  Vector sum = any * (float)rules->value_count, total = sum;
  UNROLL for (int k = 0; k < count; k++) {
    weights[k] = (look_up(rules->decay.of, truncated(largest - alike[k])) - any) *
                 look_up(inverse.of, truncated(alike[k]));
    total += weights[k];
  }
  const Vector mark = uniforms_of(xoshiro_next(random, v)) * total, old = VECTORS_OF(site)[v];
  Vector chosen = floats_of(integers_below(xoshiro_next(random, v), rules->value_count) + 1);
  UNROLL for (int is_common = 0; is_common < 2; is_common++) {
    UNROLL for (int k = 0; k < count; k++) {
      const Integers counts = is_common ? alike[k] == largest : alike[k] < largest;
      chosen = either(counts & (mark > sum), colours[k], chosen);
      sum += where(counts, weights[k]);
    }
  }
  VECTORS_OF(site)[v] = chosen;
  Vector broken = {0};
  UNROLL for (int k = 0; k < count; k++) {
    broken += where(colours[k] == old, everywhere(1)) - where(colours[k] == chosen, everywhere(1));
  }
  return rules->J * broken;
}

/* A shift and then a change of sign. The bonds enter by differences, so that a small mass is not
 * lost beside them. */
ALWAYS_INLINE Vector update_field(const Rules *rules, const Neighbourhood *n, int count,
                                  LanesRow *site, RandomBlock *random, int v) {
  const Vector old = VECTORS_OF(site)[v];
  Vector laplacian = {0};
  UNROLL for (int k = 0; k < count; k++) {
    laplacian += VECTORS_OF(site + n->pairs[k].delta)[v] - old;
  }
  const Vector pull = rules->J * (laplacian + (float)count * old);
  const Vector shifted = old + rules->shift * floats_of((Integers)xoshiro_next(random, v) | 1);
  const Vector d = shifted - old;
  const Vector potential =
      (shifted + old) * (rules->masses[count] + rules->lambda * (shifted * shifted + old * old));
  const Vector gradient = rules->t * rules->J * (0.5F * (float)count * d - laplacian);
  Vector phi = either(accepts(d * (potential + gradient), xoshiro_next(random, v)), shifted, old);
  phi = either(accepts(2 * rules->t * phi * pull, xoshiro_next(random, v)), -phi, phi);
  VECTORS_OF(site)[v] = phi;
  return (old - phi) * pull;
}

ALWAYS_INLINE void update_site(Kernel kernel, bool by_table, const Rules *rules,
                               const Neighbourhood *n, int pair_count, LanesRow *site,
                               RandomBlock *random, Vector *h) {
  if (kernel == TWO_VALUES || kernel == MANY_VALUES) {
    update_value(kernel, by_table, rules, n, pair_count, site, random, h);
    return;
  }
  pair_count = MIN(pair_count, MAX_NEIGHBOURS);
  EACH_VECTOR (v)
    h[v] += kernel == COLOURS ? update_colour(rules, n, pair_count, site, random, v)
                              : update_field(rules, n, pair_count, site, random, v);
}

/* The first two arguments must be constants. The usual numbers of pairs become constants here. */
ALWAYS_INLINE void sweep_with(Kernel kernel, bool by_table, const Rules *shared,
                              MetropolisWork *work, int count, LanesRow *sites, double *h) {
  const Rules rules = *shared;
  const Neighbourhoods all = work->neighbourhoods;
  RandomBlock random = work->random;
  for (int first = 0; first < count; first += FLOAT_RUN) {
    Vector change[ROW_VECTORS] = {0};
    const Visit *end = all.visits + MIN(first + FLOAT_RUN, count);
    for (const Visit *visit = all.visits + first; visit < end; visit++) {
      const Neighbourhood *n = &all.of[visit->neighbourhood];
      LanesRow *site = sites + visit->site;
      if (n->pair_count == 4)
        update_site(kernel, by_table, &rules, n, 4, site, &random, change);
      else if (n->pair_count == 6)
        update_site(kernel, by_table, &rules, n, 6, site, &random, change);
      else
        update_site(kernel, by_table, &rules, n, n->pair_count, site, &random, change);
    }
    LanesRow sum;
    EACH_VECTOR (v)
      VECTORS_OF(&sum)[v] = change[v];
    EACH_LANE (l)
      h[l] += sum.lane[l];
  }
  work->random = random;
}

static void sweep_by_measuring(const Model *model, const Rules *rules, RandomBlock *random,
                               LanesRow *sites, double *energy) {
  for (LanesRow *site = sites; site < sites + model_sites(model); site++) {
    const LanesRow old = *site;
    LanesRow cost;
    Measurement measured;
    EACH_VECTOR (v)
      VECTORS_OF(site)[v] = proposal(MANY_VALUES, rules, VECTORS_OF(site)[v], random, v);
    model_measure(model, sites, &measured);
    EACH_LANE (l)
      cost.lane[l] = rules->t * (float)(measured.energy[l] - energy[l]);
    EACH_VECTOR (v)
      VECTORS_OF(site)[v] = either(accepts(VECTORS_OF(&cost)[v], xoshiro_next(random, v)),
                                   VECTORS_OF(site)[v], VECTORS_OF(&old)[v]);
    EACH_LANE (l)
      energy[l] = site->lane[l] == old.lane[l] ? energy[l] : measured.energy[l];
  }
}

static void tabulate_chances(double energy_step, Rules *rules) {
  static const Table steps = {{0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1}};
  Table chances;
  rules->per_step = (float)(1 / energy_step);
  for (int v = 0; v < TABLE_SIZE / VECTOR_LANES; v++) {
    const Chance chance = chance_of(VECTORS_OF(&steps)[v] * (rules->t * (float)energy_step));
    VECTORS_OF(&chances)[v] = chance.above / chance.below * 0x1p32F + 0.5F;
  }
  for (int k = 0; k < TABLE_SIZE; k++)
    rules->chances.words[k] = chances.of[k] < 0x1p32F ? (uint32_t)chances.of[k] : UINT32_MAX;
}

static Rules rules_at(const Model *model, const MetropolisWork *work, double t) {
  const FloatBits first = {work->values[0]}, second = {work->values[1]};
  Rules rules = {.values = work->values,
                 .value_count = model->values.count,
                 .exchange = first.bits ^ second.bits,
                 .t = (float)t};
  if (model_is_field(model)) {
    rules.J = (float)(2 * model->action.kappa);
    rules.shift = (float)(SHIFT * model->scales.width * 0x1p-31);
    rules.lambda = (float)model->action.lambda;
    for (int n = 0; n <= MAX_NEIGHBOURS; n++)
      rules.masses[n] = (float)(mass_at_edge(model, n) + (1 - t) * n * model->action.kappa);
  } else if (model->sites == SITES_COLOURS) {
    rules.J = (float)model->terms.J[0];
    _Pragma("omp simd") for (int n = 0; n < TABLE_SIZE; n++) {
      rules.decay.of[n] = exp_of_minus(rules.t * rules.J * (float)n);
    }
  } else if (work->energy_step > 0) {
    tabulate_chances(work->energy_step, &rules);
  }
  return rules;
}

/* Adds one number to every site. The bonds do not resist it, so it may be far larger than `shift`.
 */
static void shift_whole_field(const Model *model, const Rules *rules, double width,
                              MetropolisWork *work, LanesRow *sites, double *h) {
  const int count = model_sites(model);
  double total_mass = 0, bonds = 0;
  _Alignas(64) double by_mass[LANES_TILE] = {0}, by_bonds[LANES_TILE] = {0},
                      powers[3][LANES_TILE] = {0};
  for (const Visit *visit = work->neighbourhoods.visits;
       visit < work->neighbourhoods.visits + count; visit++) {
    const int neighbours = work->neighbourhoods.of[visit->neighbourhood].pair_count;
    const double mass = rules->masses[neighbours];
    total_mass += mass;
    bonds += neighbours / 2.0;
    EACH_LANE (l) {
      const double phi = sites[visit->site].lane[l];
      by_mass[l] += mass * phi;
      by_bonds[l] += neighbours * phi;
      powers[0][l] += phi;
      powers[1][l] += phi * phi;
      powers[2][l] += phi * phi * phi;
    }
  }
  LanesRow shift = {0}, cost = {0}, tried, tried_cost;
  for (int k = 0; k < WHOLE_SHIFTS; k++) {
    EACH_VECTOR (v)
      VECTORS_OF(&tried)[v] =
          VECTORS_OF(&shift)[v] + (float)(SHIFT * width * 0x1p-31) *
                                      floats_of((Integers)xoshiro_next(&work->random, v) | 1);
    EACH_LANE (l) {
      const double c = tried.lane[l],
                   quartic = 4 * powers[2][l] +
                             c * (6 * powers[1][l] + c * (4 * powers[0][l] + c * count));
      tried_cost.lane[l] = (float)(c * (2 * by_mass[l] + c * total_mass + rules->lambda * quartic));
    }
    EACH_VECTOR (v) {
      const Integers is_taken = accepts(VECTORS_OF(&tried_cost)[v] - VECTORS_OF(&cost)[v],
                                        xoshiro_next(&work->random, v));
      VECTORS_OF(&shift)[v] = either(is_taken, VECTORS_OF(&tried)[v], VECTORS_OF(&shift)[v]);
      VECTORS_OF(&cost)[v] = either(is_taken, VECTORS_OF(&tried_cost)[v], VECTORS_OF(&cost)[v]);
    }
  }
  for (int site = 0; site < count; site++)
    EACH_LANE (l)
      sites[site].lane[l] += shift.lane[l];
  EACH_LANE (l)
    h[l] -= (double)rules->J * shift.lane[l] * (by_bonds[l] + shift.lane[l] * bonds);
}

static void sweep_field(const Model *model, const Rules *rules, MetropolisWork *work,
                        LanesRow *sites, double *h) {
  const int count = model_sites(model);
  const double stiffness = field_stiffness(model),
               mass = model->scales.gaussian_mass + (1 - rules->t) * stiffness;
  sweep_with(FIELD, false, rules, work, count, sites, h);
  if (mass < LIGHT * stiffness)
    shift_whole_field(model, rules,
                      fmin(1 / sqrt(2 * mass * count), pow(model->action.lambda * count, -0.25)),
                      work, sites, h);
}

void SIMD(metropolis_sweep)(const Model *model, MetropolisWork *work, double t, LanesRow *sites,
                            double *h) {
  const Rules rules = rules_at(model, work, t);
  const int count = model_sites(model);
  const bool has_two = model->values.count == 2, by_table = work->energy_step > 0;
  if (model_is_opaque(model))
    sweep_by_measuring(model, &rules, &work->random, sites, h);
  else if (model_is_field(model))
    sweep_field(model, &rules, work, sites, h);
  else if (model->sites == SITES_COLOURS)
    sweep_with(COLOURS, false, &rules, work, count, sites, h);
  else if (has_two && by_table)
    sweep_with(TWO_VALUES, true, &rules, work, count, sites, h);
  else if (has_two)
    sweep_with(TWO_VALUES, false, &rules, work, count, sites, h);
  else
    sweep_with(MANY_VALUES, false, &rules, work, count, sites, h);
}

void SIMD(metropolis_draw_sites)(const Model *model, MetropolisWork *work, LanesRow *sites,
                                 double *log_w) {
  const Rules rules = rules_at(model, work, 0);
  const int count = model_sites(model);
  const double log_states = model_is_field(model) ? 0 : count * log(rules.value_count);
  EACH_LANE (l)
    log_w[l] = log_states;
  for (int i = 0; i < count; i++) {
    const Visit visit = work->neighbourhoods.visits[i];
    if (model_is_field(model)) {
      _Alignas(64) uint32_t words[2][LANES_TILE];
      for (int k = 0; k < 2; k++)
        EACH_VECTOR (v)
          ((Words *)words[k])[v] = xoshiro_next(&work->random, v);
      lone_site_draw(&work->lone_sites[work->neighbourhoods.of[visit.neighbourhood].pair_count],
                     words[0], words[1], sites + visit.site, log_w);
    } else {
      EACH_VECTOR (v)
        VECTORS_OF(sites + visit.site)[v] =
            value_of(&rules, integers_below(xoshiro_next(&work->random, v), rules.value_count));
    }
  }
}

void SIMD(metropolis_hopping)(const Model *model, const LanesRow *sites, double *h) {
  _Alignas(64) double sum[LANES_TILE] = {0};
  for (int bond = 0; bond < lattice_bond_count(&model->lattice); bond++) {
    const Offset step = lattice_step(&model->lattice, 2 * bond + 1);
    for (Stretch s = stretch_start(&model->lattice, &step, 1); stretch_next(&s);)
      for (int x = 0; s.is_inside && x < s.length; x++)
        EACH_LANE (l)
          sum[l] += (double)sites[s.first + x].lane[l] * sites[s.starts[0] + x].lane[l];
  }
  EACH_LANE (l)
    h[l] = -2 * model->action.kappa * sum[l];
}
