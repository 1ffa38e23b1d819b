#include "source/resampling/resampling.h"

#include "source/resampling/floor_training.h"
#include "stats/tail.h"

#include <string.h>

/* Plain weights are good if the variance of ln w is below the first, or the ESS above the second.
 */
static const double GOOD_VARIANCE = 1, GOOD_ESS = 0.25;
/* At a first-order transition, the ESS hardly shows how the rarer phase is drawn. */
static const double POOR_PHASE_VARIANCE = 4;
/* Resampling gives up NMCMC and the control variate, so it must be so many times cheaper. */
static const double WORTHWHILE_GAIN = 2;
/* A population of so many times n Var(ln Z) has a Z that is good to 40%. */
enum { MEMBERS_PER_VARIANCE = 6 };
enum { USUAL_SMALLEST = 128, LARGEST = 1024, MOST_STORED_SITES = 1 << 27 };
enum { GLIMPSE_TILES = 8 };
/* With two phases, the rarer needs a pilot that is larger by this, and has about so much more
 * variance. */
enum { PHASE_FACTOR = 4 };
static const double MOMENT = 0.2; /* seconds of work between two looks at the clock */

struct Resampling {
  RunRecord *record;
  const Trainer *trainer;
  const Team *team;
  Resampler resampler;
  SampleRange range; /* that the cohort is for */
  bool has_cohort;
  Cohort cohort;
  char *notes;
  int pilot_tiles;
  FloorTraining *floor_training; /* follows the pilot, whose cohort stays meanwhile */
  WeightSums glimpse;            /* of plain samples on the lattice of training */
};

/* The fit needs several samples for each feature. */
static int pilot_tiles(const Job *job) {
  return model_sites(&job->model) > 1 << 21 ? 32 : 64;
}

static int population_for(const Job *job, double spread) {
  if (job->sample.population > 0)
    return (int)job->sample.population;
  double size = fmin(fmax(MEMBERS_PER_VARIANCE * spread, USUAL_SMALLEST), LARGEST);
  if (job->sample.count != NO_LIMIT)
    size = fmin(size, (double)job->sample.count / WANTED_POPULATIONS);
  if (columns_hold_sites(job))
    size = fmin(size, (double)MOST_STORED_SITES / model_sites(&job->model));
  return MAX((int)size / LANES_TILE, 1) * LANES_TILE;
}

void resampling_add_needs(const Job *job, const Team *team, SourceNeeds *needs) {
  StackDrawer drawer = stack_drawer_create(job);
  Plan plan = {.feature_count = drawer.feature_count};
  plan_offer_stops(&plan, &drawer.sampler->slabs, INFINITY, false);
  const double slopes = (double)plan.stop_count * plan.feature_count * sizeof(double);
  const double sampling = cohort_bytes(drawer.layout.rows, CEIL_DIV(team->workers, team->ranks),
                                       population_for(job, INFINITY));
  const double pilot = cohort_bytes(drawer.layout.configuration, pilot_tiles(job), LANES_TILE) +
                       pilot_tiles(job) * (double)pilot_tile_bytes(&plan);
  const double weights = (double)drawer.sampler->weight_rows * sizeof(LanesRow);
  needs->memory += fmax(sampling, pilot) + slopes + 2 * weights + correlator_bytes(&job->model) +
                   team->threads * stack_work_bytes(&drawer);
  needs->part += slopes + job_trains_small(job) * weights;
  stack_drawer_destroy(&drawer);
}

Resampling *resampling_create(RunRecord *record, const Trainer *trainer) {
  const Survey *survey = &record->survey;
  Resampling *self = NEW(Resampling, 1);
  *self = (Resampling){record, trainer, .team = trainer->team};
  Resampler *resampler = &self->resampler;
  *resampler = (Resampler){
      stack_drawer_create(&record->job),
      .parting = survey_is_first_order(survey) ? transition_parting(&survey->transition) : NAN,
      .train_steps = record->training.step, .threads = self->team->threads,
      .work = NEW(StackWork, self->team->threads)};
  StackDrawer *drawer = &resampler->drawer;
  sampler_take_weights(drawer->sampler, drawer->weights, trainer->sampler, trainer->weights);
  resampler->floor_weights = memcpy(NEW(LanesRow, drawer->sampler->weight_rows), drawer->weights,
                                    drawer->sampler->weight_rows * sizeof(LanesRow));
  resampler->plan = (Plan){(int)record->job.resampled.stops, drawer->feature_count,
                           .slopes = NEW(double, MAX_STOPS * drawer->feature_count),
                           .floors = (int)record->job.resampled.floors};
#pragma omp parallel for schedule(static, 1) num_threads(resampler->threads)
  for (int k = 0; k < resampler->threads; k++)
    resampler->work[k] = stack_work_create(drawer);
  return self;
}

static void drop_cohort(Resampling *self) {
  floor_training_destroy(self->floor_training);
  self->floor_training = NULL;
  cohort_destroy(&self->cohort);
  free(self->notes);
  self->notes = NULL;
  self->has_cohort = false;
}

void resampling_destroy(Resampling *self) {
  if (!self)
    return;
  drop_cohort(self);
  for (int k = 0; k < self->resampler.threads; k++)
    stack_work_destroy(&self->resampler.work[k]);
  free(self->resampler.work);
  free(self->resampler.floor_weights);
  free(self->resampler.plan.slopes);
  stack_drawer_destroy(&self->resampler.drawer);
  free(self);
}

/* An outlook that was fitted in one ordered phase says nothing of the other, so there the floors
 * stay as they are. */
static bool trains_floors(const Resampling *self) {
  const Job *job = &self->record->job;
  return job->resampled.floors > 1 && job_trains_small(job) && !self->resampler.drawer.flips;
}

StateArrays resampling_arrays(Resampling *self) {
  Plan *plan = &self->resampler.plan;
  const RowShape slopes = {STORE_DOUBLE, .width = plan->feature_count};
  return (StateArrays){2 + trains_floors(self),
                       {{"resampling/stops", {.type = STORE_INT64}, plan->stop_count, plan->stops},
                        {"resampling/slopes", slopes, plan->stop_count, plan->slopes},
                        {"resampling/floor_weights",
                         {STORE_FLOAT, .width = LANES_TILE},
                         self->resampler.drawer.sampler->weight_rows,
                         self->resampler.floor_weights}}};
}

void resampling_share_plan(Resampling *self) {
  Plan *plan = &self->resampler.plan;
  ResamplingChoice *resampled = &self->record->job.resampled;
  team_broadcast(self->team, resampled, sizeof *resampled);
  plan->stop_count = (int)resampled->stops;
  plan->floors = (int)resampled->floors;
  team_broadcast(self->team, plan->stops, sizeof plan->stops);
  team_broadcast(self->team, plan->slopes, sizeof(double) * plan->stop_count * plan->feature_count);
  if (trains_floors(self))
    team_broadcast(self->team, self->resampler.floor_weights,
                   self->resampler.drawer.sampler->weight_rows * sizeof(LanesRow));
}

/* Every rank draws the same few. */
static WeightSums take_glimpse(const Trainer *trainer) {
  const Sampler *sampler = trainer->sampler;
  double log_w[GLIMPSE_TILES][LANES_TILE];
#pragma omp parallel for schedule(dynamic) num_threads(trainer->team->threads)
  for (int k = 0; k < GLIMPSE_TILES; k++) {
    LanesTile tile = {.sites = NEW(LanesRow, model_sites(&sampler->model))};
    void *work = sampler_work(sampler, false);
    Measurement measured;
    sampler->ops->draw(sampler, trainer->weights,
                       &(LanesStream){trainer->seed, LANES_FOR_GLIMPSE, (uint64_t)k * LANES_TILE},
                       &tile, work);
    model_measure(&sampler->model, tile.sites, &measured);
    for (int l = 0; l < LANES_TILE; l++)
      log_w[k][l] = -sampler->model.beta * measured.energy[l] - tile.log_q[l];
    free(work);
    free(tile.sites);
  }
  return weights_of((const double *)log_w, (size_t)GLIMPSE_TILES * LANES_TILE);
}

/* False if there is no need of one. */
static bool start_pilot(Resampling *self) {
  const Job *job = &self->record->job;
  const Team *team = self->team;
  Resampler *resampler = &self->resampler;
  self->glimpse = take_glimpse(self->trainer);
  team_broadcast(team, &self->glimpse, sizeof self->glimpse); /* other CPUs round otherwise */
  const double variance = weights_variance(&self->glimpse) * model_sites(&job->model) /
                          model_sites(&self->trainer->sampler->model);
  const int factor = isnan(resampler->parting) ? 1 : PHASE_FACTOR;
  if (!job_must_resample(job) && !(factor * variance > GOOD_VARIANCE))
    return false;

  plan_offer_stops(&resampler->plan, &resampler->drawer.sampler->slabs, INFINITY, false);
  const int room = resampler->plan.stop_count + 1; /* for notes, as resampling_add_needs allows */
  plan_offer_stops(&resampler->plan, &resampler->drawer.sampler->slabs, factor * variance,
                   factor > 1);
  self->pilot_tiles =
      pilot_tiles(job) * MAX(MIN(factor, room / (resampler->plan.stop_count + 1)), 1);
  const int tiles = self->pilot_tiles, first = (int)team_share(team, team->rank, tiles),
            count = (int)team_share(team, team->rank + 1, tiles) - first;
  self->notes = allocate(team->rank == 0 ? tiles : count, pilot_tile_bytes(&resampler->plan));

  self->cohort = cohort_create(resampler, first, count, LANES_TILE, self->notes);
  return true;
}

/* On rank 0. */
static ResamplingChoice decide(Resampling *self) {
  const Job *job = &self->record->job;
  const Slabs *slabs = &self->resampler.drawer.sampler->slabs;
  Plan *plan = &self->resampler.plan;
  const PilotNotes pilot = {self->notes, self->pilot_tiles, !isnan(self->resampler.parting)};
  const int count = pilot.tiles * LANES_TILE;

  WeightSums phases[2];
  plan_weigh_phases(plan, pilot, phases);
  bool has_poor_phase = false;
  double phase_reach = NAN;
  for (const WeightSums *phase = phases; phase < phases + 2; phase++) {
    if (phase->count < FEWEST_OF_A_PHASE)
      continue;
    has_poor_phase |= weights_variance(phase) > POOR_PHASE_VARIANCE;
    phase_reach = job_trains_small(job) ? NAN : fmax(phase_reach, weights_reach(phase));
  }
  double *log_w = NEW(double, count);
  const double spread = plan_fit(plan, slabs, pilot, self->team->threads, log_w);
  Tail *tail = tail_create(count);
  tail_add(tail, log_w, count);
  const ResamplingChoice resampled = {
      population_for(job, spread), plan->stop_count, spread,       tail_index(tail),
      weights_of(log_w, count),    self->glimpse,    plan->floors, phase_reach};
  free(tail);
  free(log_w);
  const double ess = weights_ess(&resampled.pilot);
  const double plain_cost = fmax(1 / ess, exp(fmin(weights_variance(&resampled.pilot) / 2, 300)));
  const bool pays =
      ess < GOOD_ESS && WORTHWHILE_GAIN * (1 + spread) * plan_cost(plan, slabs) < plain_cost;
  return pays || has_poor_phase || job_must_resample(job) ? resampled : (ResamplingChoice){0};
}

static void end_pilot(Resampling *self) {
  Job *job = &self->record->job;

  team_move_shares(self->team, TEAM_TO_RANK_0, self->notes, pilot_tile_bytes(&self->resampler.plan),
                   self->pilot_tiles);
  if (self->team->rank == 0)
    job->resampled = decide(self);
  team_wait_quietly(self->team);
  resampling_share_plan(self);
  if (trains_floors(self))
    self->floor_training = floor_training_create(&self->resampler, &job->train, self->team);
}

/* What follows the pilot's samples counts as its last hundredth. */
static double work_after_pilot(Resampling *self) {
  const bool is_over = !self->floor_training || floor_training_advance(self->floor_training);
  if (is_over)
    drop_cohort(self);
  return is_over ? 1 : 0.99;
}

static SampleRange own_share(const Resampling *self, int rank) {
  const int64_t start = team_share(self->team, rank, self->range.count);
  return (SampleRange){self->range.first + start,
                       team_share(self->team, rank + 1, self->range.count) - start};
}

double resampling_work_on(Resampling *self, SampleRange range) {
  const bool is_pilot = range.count == 0;
  self->range = range;
  if (self->floor_training)
    return work_after_pilot(self);
  if (!self->has_cohort && is_pilot && !start_pilot(self))
    return 1;
  if (!self->has_cohort && !is_pilot) {
    const SampleRange own = own_share(self, self->team->rank);
    const int size = (int)self->record->job.resampled.population;
    const int64_t first = own.first / size, end = CEIL_DIV(own.first + own.count, size);
    self->cohort =
        cohort_create(&self->resampler, first, own.count > 0 ? (int)(end - first) : 0, size, NULL);
  }
  self->has_cohort = true;
  double left = 1 - cohort_work(&self->cohort, MOMENT);
  team_max(self->team, &left, 1);
  if (!is_pilot || left > 0)
    return 1 - left;
  end_pilot(self);
  return work_after_pilot(self);
}

/* Several ranks may draw one population, and the first of them saves it. */
bool resampling_save(Resampling *self, const Claim *claim, LanesError *error) {
  const Cohort *cohort = &self->cohort;
  const Path folder = path_of("%s/" POPULATIONS_FOLDER, self->record->job.output);
  const SampleRange own = own_share(self, self->team->rank);
  const bool shares_first = own.first > self->range.first && own.first % cohort->size != 0;
  return team_agree(self->team,
                    self->team->rank > 0 || claim_create_folder(claim, folder.text, error),
                    error) &&
         team_agree(self->team, cohort_save(cohort, cohort->first + shares_first, claim, error),
                    error) &&
         (!self->floor_training || floor_training_save(self->floor_training, claim, error));
}

bool resampling_hand_out(Resampling *self, const SampleTable *table, int64_t row) {
  const SampleRange own = own_share(self, self->team->rank);
  const bool is_finite =
      cohort_hand_out(&self->cohort, own.first, own.first + own.count, table, row);
  drop_cohort(self);
  return is_finite;
}
