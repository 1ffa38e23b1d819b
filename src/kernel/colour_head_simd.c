#include "kernel/colour_head.h"

static void softmax(int count, LanesRow *restrict values) {
  LanesRow largest = values[0], total = {0};
  for (int c = 1; c < count; c++) {
    EACH_LANE (l)
      largest.lane[l] = values[c].lane[l] > largest.lane[l] ? values[c].lane[l] : largest.lane[l];
  }
  for (int c = 0; c < count; c++) {
    EACH_LANE (l)
      total.lane[l] += values[c].lane[l] = exp_of_minus(largest.lane[l] - values[c].lane[l]);
  }
  EACH_LANE (l)
    total.lane[l] = 1 / total.lane[l];
  for (int c = 0; c < count; c++) {
    EACH_LANE (l)
      values[c].lane[l] *= total.lane[l];
  }
}

typedef struct {
  LanesRow bonds[LANES_MAX_COLOURS], weights[LANES_MAX_COLOURS];
  LanesRow total, total_bonds, likeliest;
} Odds;

static void weigh(const ColourLaw *law, const LanesRow *const *drawn, int drawn_count,
                  const LanesRow *restrict shares, Odds *restrict odds) {
  const float bond = law->bond, flat = law->flat, sharp = law->sharp[drawn_count];
  LanesRow total = {0}, total_bonds = {0}, largest = {0}, likeliest;
  EACH_LANE (l)
    likeliest.lane[l] = 1;
  for (int c = 0; c < law->count; c++) {
    const float colour = (float)(c + 1);
    LanesRow bonds;
    EACH_LANE (l)
      bonds.lane[l] = 1;
    for (int k = 0; k < drawn_count; k++) {
      const float *neighbour = drawn[k]->lane;
      EACH_LANE (l)
        bonds.lane[l] *= neighbour[l] == colour ? bond : 1;
    }
    EACH_LANE (l) {
      const float weight = bonds.lane[l] * (flat + sharp * shares[c].lane[l]);
      const float best = largest.lane[l], leader = likeliest.lane[l];
      odds->bonds[c].lane[l] = bonds.lane[l];
      odds->weights[c].lane[l] = weight;
      total.lane[l] += weight;
      total_bonds.lane[l] += bonds.lane[l];
      likeliest.lane[l] = weight > best ? colour : leader;
      largest.lane[l] = weight > best ? weight : best;
    }
  }
  odds->total = total;
  odds->total_bonds = total_bonds;
  odds->likeliest = likeliest;
}

/* The counts leave a little of 2^31 over, whatever the rounding, and the likeliest colour gets it. */
static void pick(SpinHead *restrict head, int colours, const Odds *restrict odds,
                 LanesRow *restrict site) {
  _Alignas(64) int32_t counts[LANES_MAX_COLOURS][LANES_TILE];
  _Alignas(64) int32_t left[LANES_TILE], taken[LANES_TILE] = {0};
  const float room = 0x1p31F - 0x1p8F * (float)(colours + 4);
  LanesRow scale;
  EACH_LANE (l) {
    scale.lane[l] = room / odds->total.lane[l];
    left[l] = INT32_MAX;
    head->poison.lane[l] += 0 * odds->total.lane[l];
  }
  for (int c = 0; c < colours; c++) {
    EACH_LANE (l) {
      const float scaled = odds->weights[c].lane[l] * scale.lane[l];
      left[l] -= counts[c][l] = (int32_t)(scaled > 1 ? scaled : 1);
    }
  }
  if (head->stream) {
    const uint32_t *words = spin_head_words(head);
    _Alignas(64) int32_t rest[LANES_TILE], passed[LANES_TILE] = {0};
    EACH_LANE (l)
      rest[l] = (int32_t)(words[l] >> 1);
    for (int c = 0; c < colours; c++) {
      EACH_LANE (l) {
        rest[l] -= counts[c][l];
        passed[l] += rest[l] >= 0;
      }
    }
    EACH_LANE (l) {
      const float likeliest = odds->likeliest.lane[l], reached = (float)(passed[l] + 1);
      site->lane[l] = passed[l] == colours ? likeliest : reached;
    }
  }
  for (int c = 0; c < colours; c++) {
    EACH_LANE (l)
      taken[l] += counts[c][l] & -(site->lane[l] == (float)(c + 1));
  }
  EACH_LANE (l) {
    const int32_t over = (left[l] + 1) & -(site->lane[l] == odds->likeliest.lane[l]);
    head->mantissa[l] *= (taken[l] + over) * 0x1p-31;
  }
}

void SIMD(colour_head_step)(SpinHead *head, const ColourLaw *law, const LanesRow *const *drawn,
                            int drawn_count, LanesRow *restrict logits, LanesRow *restrict site) {
  Odds odds;
  softmax(law->count, logits);
  weigh(law, drawn, drawn_count, logits, &odds);
  pick(head, law->count, &odds, site);
  spin_head_next_site(head);

  const float flat = law->flat, sharp = law->sharp[drawn_count];
  LanesRow own = {0}, each, common;
  for (int c = 0; c < law->count; c++) {
    EACH_LANE (l) {
      const float share = logits[c].lane[l];
      own.lane[l] += site->lane[l] == (float)(c + 1) ? share : 0;
    }
  }
  EACH_LANE (l) {
    const float of_site = 1 / (flat + sharp * own.lane[l]), of_all = 1 / odds.total.lane[l];
    own.lane[l] = sharp * of_site;
    each.lane[l] = sharp * of_all;
    common.lane[l] = flat * (of_site - odds.total_bonds.lane[l] * of_all);
  }
  for (int c = 0; c < law->count; c++) {
    EACH_LANE (l) {
      const float chosen = own.lane[l];
      logits[c].lane[l] *= common.lane[l] - each.lane[l] * odds.bonds[c].lane[l] +
                           (site->lane[l] == (float)(c + 1) ? chosen : 0);
    }
  }
}
