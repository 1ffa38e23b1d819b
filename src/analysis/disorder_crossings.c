/* One instance serves every beta, so the points of a curve move together. The jackknife therefore
 * leaves an instance out at all of them at once. */
#include "analysis/disorder_averages.h"

enum { BLOCKS = 32 };

/* The averages of one size, by rising beta. */
typedef struct {
  const DisorderAverage *first, *end;
} BetaCurve;

typedef struct {
  double beta, gap, height;
} Gap;

static double height_of(const DisorderAverage *average, int which, int left_out) {
  double values[OVERLAP_VALUES];
  average_overlap_values(average, left_out, BLOCKS, values);
  return values[which] / (which == OVERLAP_LENGTH ? overlap_side(average_model(average)) : 1);
}

/* At the betas that both have. Blocks from BLOCKS on are those of the larger size. */
static int list_gaps(const BetaCurve sizes[2], int which, int block, Gap *gaps) {
  int count = 0;
  for (const DisorderAverage *small = sizes[0].first; small < sizes[0].end; small++) {
    for (const DisorderAverage *large = sizes[1].first; large < sizes[1].end; large++) {
      const double beta = average_model(large)->beta;
      if (small->withheld || large->withheld || average_model(small)->beta != beta)
        continue;
      const double height = height_of(large, which, block - BLOCKS);
      gaps[count] = (Gap){beta, height - height_of(small, which, block), height};
      count += isfinite(gaps[count].gap) != 0;
    }
  }
  return count;
}

/* On the straight line through a point and the next. */
static Gap zero_after(const Gap *gap) {
  const double part = gap[0].gap / (gap[0].gap - gap[1].gap);
  return (Gap){gap[0].beta + part * (gap[1].beta - gap[0].beta), 0,
               gap[0].height + part * (gap[1].height - gap[0].height)};
}

/* How far that zero would move on a parabola through a third point. */
static double bend_of(const Gap *gap, const Gap *third, double beta) {
  const double slope = (gap[1].gap - gap[0].gap) / (gap[1].beta - gap[0].beta);
  const double off_line = third->gap - gap[0].gap - slope * (third->beta - gap[0].beta);
  return off_line / slope * (beta - gap[0].beta) * (beta - gap[1].beta) /
         ((third->beta - gap[0].beta) * (third->beta - gap[1].beta));
}

/* The larger size must pass the smaller once, and from below. */
static bool find_crossing(const BetaCurve sizes[2], Gap *gaps, DisorderCrossing *crossing) {
  const int count = list_gaps(sizes, crossing->which, -1, gaps);
  int changes = 0, at = 0;
  for (int k = 0; k + 1 < count; k++) {
    changes += (gaps[k].gap < 0) != (gaps[k + 1].gap < 0);
    at = changes == 0 ? k + 1 : at;
  }
  if (changes != 1 || gaps[0].gap >= 0)
    return false;
  const Gap whole = zero_after(gaps + at);
  const double bend =
      count > 2 ? bend_of(gaps + at, gaps + (at > 0 ? at - 1 : at + 2), whole.beta) : 0;
  double beta = bend * bend, height = pow(bend * (gaps[at + 1].height - gaps[at].height) /
                                              (gaps[at + 1].beta - gaps[at].beta),
                                          2);
  for (int block = 0; block < 2 * BLOCKS; block++) {
    if (list_gaps(sizes, crossing->which, block, gaps) != count)
      return false;
    beta += pow(zero_after(gaps + at).beta - whole.beta, 2);
    height += pow(zero_after(gaps + at).height - whole.height, 2);
  }
  crossing->beta = (Estimate){whole.beta, sqrt(beta)};
  crossing->height = (Estimate){whole.height, sqrt(height)};
  return true;
}

static BetaCurve curve_from(const DisorderAverage *first, const DisorderAverage *last) {
  BetaCurve curve = {first, first};
  while (curve.end < last && averages_share_curve(first, curve.end))
    curve.end++;
  return curve;
}

void disorder_find_crossings(DisorderAverages *all) {
  const DisorderAverage *last = all->of + all->count;
  Gap *gaps = NEW(Gap, all->count);
  all->crossings = NEW(DisorderCrossing, 2 * all->count);
  for (BetaCurve small = curve_from(all->of, last); small.end < last;
       small = curve_from(small.end, last)) {
    const BetaCurve sizes[2] = {small, curve_from(small.end, last)};
    const Model *smaller = average_model(small.first), *larger = average_model(small.end);
    for (int which = OVERLAP_BINDER; which <= OVERLAP_LENGTH; which++) {
      DisorderCrossing *crossing = &all->crossings[all->crossing_count];
      *crossing = (DisorderCrossing){larger, lattice_side(&smaller->lattice), .which = which};
      all->crossing_count +=
          model_same_ensemble(smaller, larger) && find_crossing(sizes, gaps, crossing);
    }
  }
  free(gaps);
}
