/* A multicanonical heat bath for the Potts model, which shares no code with the programs.
 *
 * usage: multicanonical Q L BLOCKS SWEEPS
 *
 * For each block of SWEEPS sweeps, and each number b of bonds between equal sites, it writes these
 * sums as int64: the changes of one site that would move b by -4 ... 4; the states whose commonest
 * colour has 0 ... N sites; and the equal pairs of sites from rows 0 ... L/2 apart. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 16, MAX_SITES = MAX_SIDE * MAX_SIDE, MAX_STATES = 64 };
enum { LEVELS = 2 * MAX_SITES + 1, CHANGES = 9, MEASURE_EVERY = 4 };

typedef struct {
  int states, side, sites, bonds;
  int hottest; /* the mean b at beta = 0; below it the weight is constant */
  uint64_t random;
  int colour[MAX_SITES], neighbours[MAX_SITES][4];
  double log_weight[LEVELS + 4];
  double gain[LEVELS][5]; /* the weight of b + k over that of b */
  int64_t sums[LEVELS][CHANGES + MAX_SITES + 1 + MAX_SIDE / 2 + 1];
} Walk;

/* SplitMix64 */
static double uniform(Walk *walk) {
  uint64_t z = walk->random += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return (double)(int64_t)((z ^ z >> 31) >> 11) * 0x1p-53;
}

static void set_gains(Walk *walk) {
  for (int b = 0; b < walk->hottest; b++)
    walk->log_weight[b] = walk->log_weight[walk->hottest];
  for (int b = 0; b <= 2 * walk->sites; b++) {
    for (int k = 0; k < 5; k++)
      walk->gain[b][k] = exp(walk->log_weight[b + k] - walk->log_weight[b]);
  }
}

static int equal_to(const int near[4], int colour) {
  return (near[0] == colour) + (near[1] == colour) + (near[2] == colour) + (near[3] == colour);
}

static void update(Walk *walk, int site) {
  int near[4], equal[4], others = walk->states;
  for (int i = 0; i < 4; i++)
    near[i] = walk->colour[walk->neighbours[site][i]];
  const int own = equal_to(near, walk->colour[site]), rest = walk->bonds - own;
  int64_t *changes = walk->sums[walk->bonds] + 4 - own;
  double below[4], total = 0;
  for (int i = 0; i < 4; i++) {
    int is_new = 1;
    for (int j = 0; j < i; j++)
      is_new &= near[j] != near[i];
    equal[i] = equal_to(near, near[i]);
    changes[equal[i]] += is_new;
    others -= is_new;
    below[i] = total += is_new * walk->gain[rest][equal[i]];
  }
  changes[0] += others;

  const double draw = uniform(walk) * (total + others);
  if (draw < total) {
    const int i = (draw >= below[0]) + (draw >= below[1]) + (draw >= below[2]);
    walk->colour[site] = near[i];
    walk->bonds = rest + equal[i];
    return;
  }
  do
    walk->colour[site] = (int)(uniform(walk) * walk->states);
  while (equal_to(near, walk->colour[site]));
  walk->bonds = rest;
}

static void sweep(Walk *walk) {
  for (int site = 0; site < walk->sites; site++)
    update(walk, site);
}

static void measure(Walk *walk) {
  const int side = walk->side;
  uint8_t in_row[MAX_SIDE][MAX_STATES] = {0};
  int in_all[MAX_STATES] = {0}, largest = 0;
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++) {
      in_row[y][walk->colour[y * side + x]]++;
      in_all[walk->colour[y * side + x]]++;
    }
  }
  for (int colour = 0; colour < walk->states; colour++)
    largest = in_all[colour] > largest ? in_all[colour] : largest;
  int64_t *sums = walk->sums[walk->bonds] + CHANGES;
  sums[largest]++;
  for (int t = 0; t <= side / 2; t++) {
    int pairs = 0;
    for (int y = 0; y < side; y++) {
      const uint8_t *far = in_row[(y + t) % side];
      for (int colour = 0; colour < MAX_STATES; colour++)
        pairs += in_row[y][colour] * far[colour];
    }
    sums[walk->sites + 1 + t] += pairs;
  }
}

/* Wang and Landau's method, from the transition's weights, with a step that falls as 1/time. The
 * walk then has seen every b, but its weights are rough. */
static void explore(Walk *walk, long sweeps) {
  const int top = 2 * walk->sites;
  for (int b = 0; b <= top + 4; b++)
    walk->log_weight[b] = b * log(1 + sqrt(walk->states));
  for (long done = 0; done < sweeps; done++) {
    if (done % 16 == 0)
      set_gains(walk);
    sweep(walk);
    const double step = fmin(0.2, 4.0 * top / (double)(done + 1));
    if (walk->bonds >= walk->hottest)
      walk->log_weight[walk->bonds] -= step;
  }
  set_gains(walk);
}

static double share_of_changes(const Walk *walk, int b, int change) {
  int64_t all = 0;
  for (int i = 0; i < CHANGES; i++)
    all += walk->sums[b][i];
  return all ? (double)walk->sums[b][4 + change] / (double)all : 0;
}

/* The weight becomes 1/g(b), from the changes seen so far; see multicanonical.py. The results do
 * not depend on how good the weights are; only their errors do. */
static void flatten(Walk *walk) {
  const int top = 2 * walk->sites;
  for (int b = top - 1; b >= walk->hottest; b--) {
    walk->log_weight[b] = walk->log_weight[b + 1];
    double most = 0;
    for (int step = 1; step <= 4 && b + step <= top; step++) {
      const double up = share_of_changes(walk, b, step);
      const double down = share_of_changes(walk, b + step, -step);
      if (fmin(up, down) > most) {
        most = fmin(up, down);
        walk->log_weight[b] = walk->log_weight[b + step] + log(up / down);
      }
    }
  }
  set_gains(walk);
}

int main(int argc, char **argv) {
  static Walk walk;
  long numbers[4] = {0};
  for (int i = 0; i < 4 && argc == 5; i++)
    numbers[i] = strtol(argv[i + 1], NULL, 10);
  const long blocks = numbers[2], sweeps = numbers[3];
  if (numbers[0] < 2 || numbers[0] > MAX_STATES || numbers[1] < 3 || numbers[1] > MAX_SIDE) {
    fputs("usage: multicanonical Q L BLOCKS SWEEPS, with Q up to 64 and L up to 16\n", stderr);
    return 2;
  }
  const int side = (int)numbers[1], sites = side * side;
  walk.states = (int)numbers[0];
  walk.side = side;
  walk.sites = sites;
  walk.bonds = 2 * sites;
  walk.hottest = 2 * sites / walk.states;
  for (int site = 0; site < sites; site++) {
    const int x = site % side, row = site - x;
    const int near[4] = {row + (x + 1) % side, row + (x + side - 1) % side, (site + side) % sites,
                         (site + sites - side) % sites};
    memcpy(walk.neighbours[site], near, sizeof near);
  }

  explore(&walk, blocks * sweeps / 16);
  for (int round = 0; round < 4; round++) {
    flatten(&walk);
    for (long done = 0; done < blocks * sweeps / 32; done++)
      sweep(&walk);
  }
  flatten(&walk);
  const size_t columns = CHANGES + sites + 1 + side / 2 + 1;
  for (long block = 0; block < blocks; block++) {
    memset(walk.sums, 0, sizeof walk.sums);
    for (long done = 0; done < sweeps; done++) {
      sweep(&walk);
      if (done % MEASURE_EVERY == 0)
        measure(&walk);
    }
    for (int b = 0; b <= 2 * sites; b++) {
      if (fwrite(walk.sums[b], sizeof(int64_t), columns, stdout) != columns)
        return 1;
    }
  }
  return fflush(stdout) != 0;
}
