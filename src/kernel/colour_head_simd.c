/* Works on one vector of samples at a time, so that sums over the colours stay in registers. */
#include "kernel/colour_head.h"

#include "kernel/vector.h"

static void exponentiate(int count, LanesRow *restrict values) {
  LanesRow largest;
  EACH_VECTOR (v) {
    Vector top = VECTORS_OF(values)[v];
    for (int c = 1; c < count; c++)
      top = larger(VECTORS_OF(values + c)[v], top);
    VECTORS_OF(&largest)[v] = top;
  }
  for (int c = 0; c < count; c++) {
    EACH_LANE (l)
      values[c].lane[l] = exp_of_minus(largest.lane[l] - values[c].lane[l]);
  }
}

typedef struct {
  Vector bonds[HEAD_MAX_COLOURS], weights[HEAD_MAX_COLOURS];
  Vector flat, total, total_bonds, likeliest;
} Odds;

/* `powers` are the exponentials of the logits, a row apart. */
ALWAYS_INLINE void weigh(const ColourLaw *law, const Vector *drawn, int drawn_count,
                         const Vector *powers, Odds *odds) {
  const Vector one = everywhere(1), bond = everywhere(law->bond);
  const float sharp = law->sharp[drawn_count];
  Vector flat = {0}, total = {0}, total_bonds = {0}, largest = {0}, likeliest = one, colour = one;
  for (int c = 0; c < law->count; c++)
    flat += powers[c * ROW_VECTORS];
  flat *= law->flat;
  for (int c = 0; c < law->count; c++, colour += one) {
    Vector bonds = one;
    for (int k = 0; k < drawn_count; k++)
      bonds *= either(drawn[k] == colour, bond, one);
    const Vector weight = bonds * (flat + sharp * powers[c * ROW_VECTORS]);
    odds->bonds[c] = bonds;
    odds->weights[c] = weight;
    total += weight;
    total_bonds += bonds;
    likeliest = either(weight > largest, colour, likeliest);
    largest = larger(weight, largest);
  }
  odds->flat = flat;
  odds->total = total;
  odds->total_bonds = total_bonds;
  odds->likeliest = likeliest;
}

/* Draws `site` if there are `words`, and returns its count less 1. The counts leave a little of
 * 2^31 over, whatever the rounding, and the likeliest colour gets it. */
ALWAYS_INLINE Integers pick(int colours, const Odds *odds, const Integers *words, Vector *site) {
  const Vector one = everywhere(1), scale = (0x1p31F - 0x1p8F * (float)(colours + 4)) / odds->total;

  Integers counts[HEAD_MAX_COLOURS], sum = {0}, taken = {0}, bits = {0};
  if (words)
    bits = *words >> 1 & INT32_MAX;
  Vector reached = one, colour = one;
  for (int c = 0; c < colours; c++) {
    const Vector scaled = odds->weights[c] * scale;
    sum += counts[c] = truncated(larger(scaled, one));
    reached += where(bits >= sum, one);
  }
  if (words)
    *site = either(bits >= sum, odds->likeliest, reached);
  for (int c = 0; c < colours; c++, colour += one)
    taken += counts[c] & (*site == colour);
  const Integers is_likeliest = *site == odds->likeliest; /* -1 or 0 */
  return taken + ((INT32_MAX - sum) & is_likeliest) + ~is_likeliest;
}

ALWAYS_INLINE void differentiate(int colours, const ColourLaw *law, float sharp, const Odds *odds,
                                 Vector site, Vector *powers) {
  const Vector one = everywhere(1);
  Vector own = {0}, colour = one;
  for (int c = 0; c < colours; c++, colour += one)
    own += where(site == colour, powers[c * ROW_VECTORS]);
  const Vector of_site = one / (odds->flat + sharp * own), of_all = one / odds->total;
  const Vector common = law->flat * (of_site - odds->total_bonds * of_all);
  colour = one;
  for (int c = 0; c < colours; c++, colour += one)
    powers[c * ROW_VECTORS] *=
        common + sharp * (where(site == colour, of_site) - of_all * odds->bonds[c]);
}

void SIMD(colour_head_step)(SpinHead *head, const ColourLaw *law, const LanesRow *const *drawn,
                            int drawn_count, LanesRow *logits, LanesRow *site) {
  const Integers *words = head->stream ? (const Integers *)spin_head_words(head) : NULL;
  _Alignas(64) int32_t counts[LANES_TILE];
  exponentiate(law->count, logits);
  for (int v = 0; v < ROW_VECTORS; v++) {
    Odds odds;
    Vector neighbours[HEAD_MAX_NEIGHBOURS], *powers = VECTORS_OF(logits) + v,
                                            *value = VECTORS_OF(site) + v;
    for (int k = 0; k < drawn_count; k++)
      neighbours[k] = VECTORS_OF(drawn[k])[v];
    if (drawn_count == 2) /* nearly every site */
      weigh(law, neighbours, 2, powers, &odds);
    else
      weigh(law, neighbours, drawn_count, powers, &odds);
    ((Integers *)counts)[v] = pick(law->count, &odds, words ? words + v : NULL, value);
    differentiate(law->count, law, law->sharp[drawn_count], &odds, *value, powers);
    VECTORS_OF(&head->q.poison)[v] += 0 * odds.total;
  }
  EACH_LANE (l)
    head->q.mantissa[l] *= (counts[l] + 1.0) * 0x1p-31;
  spin_head_next_site(head);
}
