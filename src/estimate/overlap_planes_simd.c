#include "estimate/overlap_planes.h"

PairOverlap SIMD(overlap_of_pair)(const OverlapPlanes *planes, int first, int second) {
  const uint64_t *a = overlap_planes_of(planes, first), *b = overlap_planes_of(planes, second);
  PairOverlap pair = {0};
  for (int axis = 0; axis < planes->axes; axis++) {
    double sine = 0, cosine = 0;
    pair.differing = 0;
    for (int plane = 0; plane < planes->planes; plane++) {
      int differing = 0;
      for (int word = 0; word < planes->words; word++)
        differing += __builtin_popcountll(*a++ ^ *b++);
      sine += differing * planes->phases[plane][0];
      cosine += differing * planes->phases[plane][1];
      pair.differing += differing;
    }
    pair.at_momentum += sine * sine + cosine * cosine;
  }
  pair.at_momentum *= 4.0 / planes->axes / planes->sites / planes->sites;
  return pair;
}
