#include "app/needs.h"

#include "app/progress.h"
#include "base/base.h"
#include "chain/state.h"
#include "sample/drawer.h"
#include "sample/ensemble.h"
#include "sample/recorder.h"
#include "sampler/conditional.h"
#include "train/trainer.h"

#include <math.h>
#include <unistd.h>

enum { TABLE_BYTES = 32 << 20, MAX_WEIGHTS = 1 << 28 };

static const double PROGRAM_BYTES = 40e6, FILE_HEADER_BYTES = 4e5;

int64_t needs_table_rows(const Job *job, const Team *team) {
  const int64_t fit = TABLE_BYTES / (LANES_TILE * (int64_t)sample_bytes(job));
  const int64_t wanted =
      job->sample.count == NO_LIMIT ? fit : CEIL_DIV(job->sample.count, (int64_t)LANES_TILE);
  return LANES_TILE * MAX(MIN(fit, wanted), CEIL_DIV(team->workers, team->ranks));
}

/* Takes over the sampler. */
static bool add_net(LanesSampler *sampler, const TrainOptions *options, const Team *team,
                    Needs *needs) {
  needs->weights += (double)sampler->weight_rows * LANES_TILE;
  if (needs->weights <= MAX_WEIGHTS) {
    const size_t state = optimizer_state_rows(sampler, options->optimizer);
    needs->memory +=
        trainer_bytes(sampler, options, team->threads) + drawer_bytes(sampler, team->threads);
    needs->checkpoint += (double)(sampler->weight_rows + state) * sizeof(LanesRow);
  }
  lanes_sampler_destroy(sampler);
  return needs->weights <= MAX_WEIGHTS;
}

static bool estimate_nets(const Job *job, const Team *team, Needs *needs, LanesError *error) {
  const TrainOptions conditional = job_conditional_training(job);
  if (!add_net(lanes_sampler_create(&job->model, &job->sampler), &job->train, team, needs))
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "this %s net would have %.2g weights, and the limit is %.2g. Lower model.L, "
                      "sampler.width or sampler.depth, or choose another sampler",
                      job->sampler.type->name, needs->weights, (double)MAX_WEIGHTS);
  return job->measure.partitions.count == 0 ||
         add_net(conditional_create(&job->model, &job->measure.partitions), &conditional, team,
                 needs) ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "the nets for mutual information would have %.2g weights, and the limit is "
                    "%.2g. Lower model.L, or ask for fewer partitions",
                    needs->weights, (double)MAX_WEIGHTS);
}

bool needs_estimate(const Job *job, const Team *team, Needs *needs, LanesError *error) {
  const double row = (double)sample_bytes(job), table = row * (double)needs_table_rows(job, team);
  const double header =
      FILE_HEADER_BYTES + (double)job->sample.chains * (double)state_bytes(&job->model);
  *needs = (Needs){
      .memory = PROGRAM_BYTES + table + team->threads * recorder_bytes(job),
      .checkpoint = header,
      .samples = job->sample.count == NO_LIMIT ? NAN : header + row * (double)job->sample.count,
  };
  if (job->chain) /* whose samples pass through two more tables on the way to their rank */
    needs->memory += ensemble_bytes(job, team->threads) + 2 * table;
  return job->chain || estimate_nets(job, team, needs, error);
}

bool needs_fit_node(const Needs *needs, const Team *team, LanesError *error) {
  const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  const double needed = needs->memory * team->ranks_on_node;
  return needed <= installed ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "the job needs %s of memory on this node, which has %s. Use a smaller net, or "
                    "fewer ranks and threads on each node",
                    bytes_text(needed).text, bytes_text(installed).text);
}
