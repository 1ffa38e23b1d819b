#include "source/resampling/cohort.h"

#include "kernel/random.h"
#include "stats/resampler.h"

#include <omp.h>

double cohort_bytes(size_t rows, int populations, int size) {
  const int tiles = CEIL_DIV(size, LANES_TILE);
  return (double)populations * tiles *
         (double)(rows * sizeof(LanesRow) + LANES_TILE * sizeof(Member));
}

Cohort cohort_create(const Resampler *resampler, int64_t first, int count, int size, char *notes) {
  const int tiles = CEIL_DIV(size, LANES_TILE);
  const StateLayout *layout = &resampler->drawer.layout;
  const size_t rows = notes ? layout->configuration : layout->rows;
  Cohort cohort = {resampler,
                   first,
                   count,
                   size,
                   tiles,
                   rows,
                   NEW(int64_t, count),
                   NEW(int64_t, count),
                   NEW(LanesRow, rows * count * tiles),
                   NEW(Member, (size_t)count * tiles * LANES_TILE),
                   .note_bytes = pilot_tile_bytes(&resampler->plan)};
  cohort.notes = notes;

  cohort_load(&cohort);
  return cohort;
}

void cohort_destroy(Cohort *cohort) {
  free(cohort->progress);
  free(cohort->saved);
  free(cohort->states);
  free(cohort->members);
  *cohort = (Cohort){0};
}

LanesRow *cohort_state(const Cohort *cohort, int tile) {
  return cohort->states + tile * cohort->rows;
}

LanesStream cohort_stream(const Cohort *cohort, LanesPurpose purpose, int tile, int64_t slab) {
  const StackDrawer *drawer = &cohort->resampler->drawer;
  const uint64_t number = cohort->first * cohort->tiles + tile;
  return (LanesStream){drawer->job->seed, purpose,
                       (number * (drawer->sampler->slabs.count + 1) + slab) * LANES_TILE};
}

/* A piece that starts at a slab. `stop` is the number of the next, and counts the end as one. */
typedef struct {
  int first, end, stop;
  bool arrives;
} Piece;

static Piece next_piece(const Cohort *cohort, int population) {
  const Plan *plan = &cohort->resampler->plan;
  const StackDrawer *drawer = &cohort->resampler->drawer;
  Piece piece = {.first = (int)cohort->progress[population]};
  while (piece.stop < plan->stop_count && plan->stops[piece.stop] <= piece.first)
    piece.stop++;
  const int goal =
      piece.stop < plan->stop_count ? (int)plan->stops[piece.stop] : drawer->sampler->slabs.count;
  piece.end = MIN(piece.first + drawer->piece, goal);
  piece.arrives = piece.end == goal && piece.first < goal;
  return piece;
}

static void take_note(const Cohort *cohort, int tile, int stop, const StackWork *work) {
  const Plan *plan = &cohort->resampler->plan;
  PilotNote *note =
      (PilotNote *)(cohort->notes + tile * cohort->note_bytes + stop * pilot_note_bytes(plan));
  for (int l = 0; l < LANES_TILE; l++) {
    note->log_w[l] = cohort->members[tile * LANES_TILE + l].log_w;
    for (int k = 0; stop < plan->stop_count && k < plan->feature_count; k++)
      note->features[k].lane[l] = (float)work->features[k][l];
  }
}

void resampler_steer(const Resampler *resampler, int stop, const StackWork *work, Member *members) {
  const Plan *plan = &resampler->plan;
  for (int l = 0; l < LANES_TILE; l++) {
    double outlook = 0;
    for (int k = 0; k < plan->feature_count; k++)
      outlook += plan->slopes[stop * plan->feature_count + k] * work->features[k][l];
    members[l].log_w += outlook - members[l].outlook;
    members[l].outlook = outlook;
  }
}

static void advance_tile(const Cohort *cohort, int tile, Piece piece, StackWork *work) {
  const Resampler *resampler = cohort->resampler;
  if (piece.first == 0 && resampler->plan.floors > 1) {
    cohort_choose_floors(cohort, tile, work);
    return;
  }
  Member *members = cohort->members + tile * LANES_TILE;
  const LanesStream stream = cohort_stream(
      cohort, cohort->notes ? LANES_FOR_PILOT : LANES_FOR_SAMPLING, tile, piece.first);
  stack_draw(&resampler->drawer, &stream, piece.first, piece.end, cohort_state(cohort, tile),
             cohort->rows, members, work);
  const bool stops = piece.arrives && piece.stop < resampler->plan.stop_count;
  if (stops)
    stack_describe_border(&resampler->drawer, piece.end, cohort_state(cohort, tile), members,
                          resampler->parting, work);
  if (cohort->notes && piece.arrives)
    take_note(cohort, tile, piece.stop, work);
  else if (stops)
    resampler_steer(resampler, piece.stop, work, members);
}

/* The members that `places` lists keep their number and their total weight. */
static void resample_among(Member *members, const int *places, int count, double uniform,
                           int *parents) {
  double *log_w = NEW(double, count);
  int *chosen = NEW(int, count);
  for (int i = 0; i < count; i++)
    log_w[i] = members[places[i]].log_w;
  const WeightSums weights = weights_of(log_w, count);
  const double log_mean = weights_log_mean(&weights);
  for (int i = 0; i < count; i++)
    log_w[i] -= log_mean;
  resampler_choose(log_w, count, uniform, chosen);
  for (int i = 0; i < count; i++) {
    parents[places[i]] = places[chosen[i]];
    members[places[i]] = members[places[chosen[i]]];
    members[places[i]].log_w = log_mean;
  }
  free(chosen);
  free(log_w);
}

/* Each phase is resampled by itself, or the rarer one would die out by chance. */
static void resample(const Cohort *cohort, int population, int slab) {
  const Resampler *resampler = cohort->resampler;
  const int tile = population * cohort->tiles, size = cohort->size;
  const LanesStream stream = cohort_stream(cohort, LANES_FOR_RESAMPLING, tile, slab);
  Member *members = cohort->members + tile * LANES_TILE;
  RandomBlock random;
  SIMD(random_block)(&stream, 0, &random);
  int *parents = NEW(int, 3 * size), *places[2] = {parents + size, parents + 2 * size},
      counts[2] = {0};
  for (int i = 0; i < size; i++) {
    const int phase =
        member_is_disordered(&resampler->drawer, &members[i], slab, resampler->parting);
    places[phase][counts[phase]++] = i;
  }
  for (int phase = 0; phase < 2; phase++)
    if (counts[phase] > 0)
      resample_among(members, places[phase], counts[phase], random_uniform(random.flat[phase]),
                     parents);
  resampler_copy(parents, size, cohort->rows, cohort_state(cohort, tile));
  free(parents);
}

/* The populations from `first` up to `end` draw one piece each. */
static void advance(Cohort *cohort, int first, int end) {
  const Resampler *resampler = cohort->resampler;
#pragma omp parallel num_threads(resampler->threads)
  {
#pragma omp for schedule(dynamic)
    for (int tile = first * cohort->tiles; tile < end * cohort->tiles; tile++) {
      const Piece piece = next_piece(cohort, tile / cohort->tiles);
      if (piece.first < piece.end)
        advance_tile(cohort, tile, piece, &resampler->work[omp_get_thread_num()]);
    }
#pragma omp for schedule(dynamic)
    for (int population = first; population < end; population++) {
      const Piece piece = next_piece(cohort, population);
      if (!cohort->notes && piece.arrives && piece.stop < resampler->plan.stop_count)
        resample(cohort, population, piece.end);
      cohort->progress[population] = piece.end;
    }
  }
}

/* A few populations at a time keep the threads busy, and a signal waits only for those. */
double cohort_work(Cohort *cohort, double seconds) {
  enum { TILES_A_THREAD = 4 };
  const int slabs = cohort->resampler->drawer.sampler->slabs.count,
            threads = cohort->resampler->threads;
  const int together = threads * CEIL_DIV(TILES_A_THREAD, cohort->tiles);
  const double start = clock_seconds();
  for (int first = 0; first < cohort->count && !stop_signal && clock_seconds() - start < seconds;) {
    if (cohort->progress[first] == slabs)
      first++;
    else
      advance(cohort, first, MIN(first + together, cohort->count));
  }
  double done = 0;
  for (int population = 0; population < cohort->count; population++)
    done += (double)cohort->progress[population];
  return cohort->count > 0 ? done / ((double)slabs * cohort->count) : 1;
}
