#include "source/resampling/plan.h"

#include "stats/regression.h"

#include <string.h>

/* Of ln w, from one stop that is tried to the next. */
static const double VARIANCE_BETWEEN = 0.4;
/* What a stop adds to n Var(ln Z) by losing families, however even the weights are. */
static const double LOSS_AT_A_STOP = 0.05;
/* Beyond this variance of ln w, the pilot is too small to show the weights' own. */
static const double MEASURABLE_VARIANCE = 3;
enum { MOST_STOPS_SKIPPED = 16 };

/* The first slabs have no border to follow and are drawn worst, so stops lie closer there. But a
 * few slabs do not yet show their phase. */
void plan_offer_stops(Plan *plan, const Slabs *slabs, double variance, bool has_phases) {
  const int most = MAX_STOPS - 16;
  const int spacing =
      CEIL_DIV(slabs->count, (int)fmax(fmin(ceil(variance / VARIANCE_BETWEEN), most), 4));
  plan->stop_count = 0;
  plan->floors = 1;
  for (int stop = MAX(slabs->depth, has_phases * slabs->count / 8);
       stop + MAX(slabs->depth, spacing / 2) <= slabs->count; stop += MIN(3 * stop, spacing))
    plan->stops[plan->stop_count++] = stop;
}

static double stop_cost(const Slabs *slabs) {
  return (double)slabs->feature_passes / slabs->count;
}

/* It is drawn, and described as the floor and as the frontier. */
static double floor_cost(const Slabs *slabs) {
  return 2.0 * slabs->depth / slabs->count + stop_cost(slabs);
}

double plan_cost(const Plan *plan, const Slabs *slabs) {
  return 1 + plan->stop_count * stop_cost(slabs) + (plan->floors - 1) * floor_cost(slabs);
}

/* The steered ln w of the pilot's samples: all zero at the start, at each stop, and at the end. */
typedef struct {
  int count;
  double *log_w;  /* [point][sample] */
  double overfit; /* by which a fit understates the variance that other samples have */
  /* Outlooks are fitted to the samples before the first, and judged by those from the second on. */
  int fitted, judged;
  bool *is_disordered;
} Paths;

static double *paths_at(const Paths *paths, int point) {
  return paths->log_w + (size_t)point * paths->count;
}

static const PilotNote *note_of(const Plan *plan, const char *notes, int sample, int stop) {
  return (const PilotNote *)(notes + sample / LANES_TILE * pilot_tile_bytes(plan) +
                             stop * pilot_note_bytes(plan));
}

/* The last feature tells the phase. */
static bool ends_disordered(const Plan *plan, const char *notes, int sample) {
  const LanesRow *features = note_of(plan, notes, sample, plan->stop_count - 1)->features;
  return features[plan->feature_count - 1].lane[sample % LANES_TILE] != 0;
}

void plan_weigh_phases(const Plan *plan, PilotNotes pilot, WeightSums phases[2]) {
  phases[0] = phases[1] = (WeightSums){0};
  for (int i = 0; pilot.has_phases && i < pilot.tiles * LANES_TILE; i++)
    weights_add_one(&phases[ends_disordered(plan, pilot.notes, i)],
                    note_of(plan, pilot.notes, i, plan->stop_count)->log_w[i % LANES_TILE]);
}

/* From the last stop backwards, each outlook is fitted to what the next stretch and the next
 * outlook add. */
static void fit_outlooks(Plan *plan, const char *notes, int threads, Paths *paths) {
  const int count = paths->count, fitted = paths->fitted, width = plan->feature_count;
  double *features = NEW(double, ((size_t)width + 1) * count),
         *ahead = features + (size_t)width * count;
  for (int stop = plan->stop_count; stop >= 0; stop--) {
    double *log_w = paths_at(paths, stop + 1), *slopes = plan->slopes + (size_t)stop * width;
    for (int i = 0; i < count; i++)
      log_w[i] = note_of(plan, notes, i, stop)->log_w[i % LANES_TILE];
    if (stop == plan->stop_count)
      continue;
    for (int i = 0; i < fitted; i++) {
      ahead[i] = paths_at(paths, stop + 2)[i] - log_w[i];
      for (int k = 0; k < width; k++)
        features[(size_t)k * fitted + i] =
            note_of(plan, notes, i, stop)->features[k].lane[i % LANES_TILE];
    }
    const double varying = regression_fit(features, width, ahead, fitted, threads, slopes);
    if (fitted == count)
      paths->overfit = fmax(paths->overfit, (count + varying) / fmax(count - varying, 1));
    for (int i = 0; i < count; i++)
      for (int k = 0; k < width; k++)
        log_w[i] += slopes[k] * note_of(plan, notes, i, stop)->features[k].lane[i % LANES_TILE];
  }
  free(features);
}

/* Var w / <w>^2 of the weights that are gathered between two points, in the worse phase. */
static double spread_between(const Paths *paths, int from, int to) {
  double *log_w = NEW(double, paths->count), worse = 0;
  for (int phase = 0; phase < 2; phase++) {
    int count = 0;
    for (int i = paths->judged; i < paths->count; i++)
      if (paths->is_disordered[i] == phase)
        log_w[count++] = sqrt(paths->overfit) * (paths_at(paths, to)[i] - paths_at(paths, from)[i]);
    if (count < FEWEST_OF_A_PHASE)
      continue;
    const WeightSums weights = weights_of(log_w, count);
    const double variance = weights_variance(&weights), seen = 1 / weights_ess(&weights) - 1;
    worse = fmax(
        worse, variance < MEASURABLE_VARIANCE ? seen : fmax(seen, expm1(fmin(variance / 2, 300))));
  }
  free(log_w);
  return worse;
}

/* Finds the way from `start` to `end` with the least spread, if each stop costs `price` more, and
 * gives for each point the one before it. Returns that spread. */
static double find_best_way(const Paths *paths, int start, int end, double price, int *before) {
  double totals[MAX_STOPS + 2] = {0}, spreads[MAX_STOPS + 2] = {0};
  for (int to = start + 1; to <= end; to++) {
    totals[to] = INFINITY;
    for (int from = MAX(to - MOST_STOPS_SKIPPED, start); from < to; from++) {
      const double spread = spread_between(paths, from, to) + (from > 0) * LOSS_AT_A_STOP;
      if (!(totals[from] + spread + price >= totals[to])) {
        totals[to] = totals[from] + spread + price;
        spreads[to] = spreads[from] + spread;
        before[to] = from;
      }
    }
  }
  return spreads[end];
}

/* The floor closes on itself with nothing beneath it, so a net from a smaller lattice draws it far
 * worse than other slabs. But it is cheap, and the spread falls as the number drawn. */
static int floors_that_pay(const Plan *plan, const Slabs *slabs, double own, double rest) {
  const double best = sqrt(own / (1 + rest) * plan_cost(plan, slabs) / floor_cost(slabs));
  return (int)fmax(fmin(best, fmin(MAX_FLOORS, 1 / floor_cost(slabs))), 1);
}

/* The rarer phase has so few samples that a fit follows their noise. So with phases, some samples
 * are kept out of it. */
static Paths paths_create(const Plan *plan, PilotNotes pilot) {
  const int count = pilot.tiles * LANES_TILE, kept_out = pilot.has_phases ? count / 4 : 0;
  const Paths paths = {count,
                       NEW(double, ((size_t)plan->stop_count + 2) * count),
                       1,
                       count - kept_out,
                       kept_out ? count - kept_out : 0,
                       NEW(bool, count)};
  for (int i = 0; pilot.has_phases && i < count; i++)
    paths.is_disordered[i] = ends_disordered(plan, pilot.notes, i);
  return paths;
}

double plan_fit(Plan *plan, const Slabs *slabs, PilotNotes pilot, int threads, double *log_w) {
  const int end = plan->stop_count + 1, width = plan->feature_count;
  Paths paths = paths_create(plan, pilot);
  fit_outlooks(plan, pilot.notes, threads, &paths);
  memcpy(log_w, paths_at(&paths, end), paths.count * sizeof *log_w);
  int before[MAX_STOPS + 2] = {0};
  const double of_floor = spread_between(&paths, 0, 1),
               lowest = find_best_way(&paths, 1, end, 0, before);
  plan->floors = end > 1 && plan->stops[0] == slabs->depth && !pilot.has_phases
                     ? floors_that_pay(plan, slabs, of_floor, lowest)
                     : 1;
  const int start = plan->floors > 1;
  const double price =
      (1 + lowest + of_floor / plan->floors) * stop_cost(slabs) / plan_cost(plan, slabs);
  const double spread =
      start * of_floor / plan->floors + find_best_way(&paths, start, end, price, before);
  bool is_kept[MAX_STOPS + 1] = {0};
  for (int point = before[end]; point > 0; point = before[point])
    is_kept[point - 1] = true;
  plan->stop_count = 0;
  for (int stop = 0; stop < end - 1; stop++) {
    if (!is_kept[stop])
      continue;
    memmove(plan->slopes + (size_t)plan->stop_count * width, plan->slopes + (size_t)stop * width,
            width * sizeof(double));
    plan->stops[plan->stop_count++] = plan->stops[stop];
  }
  free(paths.is_disordered);
  free(paths.log_w);
  return spread;
}
