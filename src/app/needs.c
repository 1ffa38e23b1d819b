#include "app/needs.h"

#include "app/progress.h"
#include "base/base.h"
#include "sampler/masked/conditional.h"
#include "source/chains.h"
#include "source/drawer.h"
#include "source/recorder.h"
#include "store/folder.h"
#include "train/trainer.h"
#include "update/state.h"

#include <math.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TABLE_BYTES = 32 << 20, MAX_WEIGHTS = 1 << 28 };

static const double PROGRAM_BYTES = 40e6, FILE_HEADER_BYTES = 3e5;

int64_t needs_table_rows(const Job *job, const Team *team) {
  const int64_t fit = TABLE_BYTES / (LANES_TILE * (int64_t)sample_bytes(job));
  const int64_t wanted =
      job->sample.count == NO_LIMIT ? fit : CEIL_DIV(job->sample.count, (int64_t)LANES_TILE);
  return LANES_TILE * MAX(MIN(fit, wanted), CEIL_DIV(team->workers, team->ranks));
}

/* Takes over the sampler. */
static bool add_net(Sampler *sampler, const TrainOptions *options, const Team *team, Needs *needs) {
  needs->weights += (double)sampler->weight_rows * LANES_TILE;
  if (needs->weights <= MAX_WEIGHTS) {
    const size_t state = optimizer_state_rows(sampler, options->optimizer);
    needs->memory +=
        trainer_bytes(sampler, options, team->threads) + drawer_bytes(sampler, team->threads);
    needs->checkpoint += (double)(sampler->weight_rows + state) * sizeof(LanesRow);
  }
  sampler_destroy(sampler);
  return needs->weights <= MAX_WEIGHTS;
}

static bool estimate_nets(const Job *job, const Team *team, Needs *needs, LanesError *error) {
  const TrainOptions conditional = job_conditional_training(job);
  if (!add_net(sampler_create(&job->model, &job->sampler), &job->train, team, needs))
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "a net for L = %d is too large: %s would have %.0f weights, and the limit is "
                      "%.0f. Lower sampler.width or sampler.depth, or set sampler.name to another "
                      "net or to a Markov chain",
                      lattice_side(&job->model.lattice), job->sampler.type->name, needs->weights,
                      (double)MAX_WEIGHTS);
  return job->measure.partitions.count == 0 ||
         add_net(conditional_create(&job->model, &job->measure.partitions), &conditional, team,
                 needs) ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "the nets for mutual information would have %.0f weights, and the limit is "
                    "%.0f. Lower model.L, or ask for fewer partitions",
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
    needs->memory += chains_bytes(job, team->threads) + 2 * table;
  return job->chain || estimate_nets(job, team, needs, error);
}

/* A number of bytes, times `unit`, or infinity if there is none. */
static double limit_in(const char *text, double unit) {
  const double value = text ? strtod(text, NULL) : 0;
  return value > 0 ? value * unit : INFINITY;
}

/* What is installed, or less if SLURM or a container says so. */
static double node_memory(void) {
  size_t length = 0;
  char *container = read_file_start("/sys/fs/cgroup/memory.max", 32, &length);
  double bytes =
      fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), limit_in(container, 1));
  free(container);
  bytes = fmin(bytes, limit_in(getenv("SLURM_MEM_PER_NODE"), 0x1p20));
  return fmin(bytes, limit_in(getenv("SLURM_MEM_PER_CPU"), 0x1p20) *
                         limit_in(getenv("SLURM_CPUS_ON_NODE"), 1));
}

/* What ulimit -v leaves to one rank. It counts the whole stack of each thread but the first. */
static double address_space(const Team *team) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  pthread_attr_t defaults;
  size_t stack = 0;
  getrlimit(RLIMIT_AS, &limit);
  if (!getenv("OMP_STACKSIZE") && pthread_getattr_default_np(&defaults) == 0) {
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);
  }
  return fmax((double)limit.rlim_cur - (double)stack * (team->threads - 1), 0);
}

bool needs_fit_node(const Needs *needs, const Team *team, LanesError *error) {
  const double allowed = fmin(node_memory(), address_space(team) * team->ranks_on_node);
  const double needed = needs->memory * team->ranks_on_node;
  return needed <= allowed || LANES_FAIL(error, LANES_BAD_INPUT,
                                         "the job needs %s of memory on this node, and may use %s. "
                                         "Ask for more, or use a smaller net or "
                                         "fewer ranks and threads on each node",
                                         bytes_text(needed).text, bytes_text(allowed).text);
}

/* Two checkpoints are kept while a third is written, and the samples are there twice while they are
 * joined. */
void needs_add_disk(DiskNeeds *disk, const Needs *needs, const Job *job, int64_t stored) {
  const double samples = isnan(needs->samples) || job->sample.time != NO_LIMIT ? 0 : needs->samples;
  disk->kept += 2 * needs->checkpoint + samples;
  disk->passing = fmax(disk->passing, needs->checkpoint + samples);
  disk->there += fmin((double)stored * (double)sample_bytes(job), samples) +
                 (folder_has_checkpoint(job->output) ? 2 * needs->checkpoint : 0);
}

bool needs_fit_disk(const DiskNeeds *needs, const char *folder, LanesError *error) {
  const DiskSpace disk = folder_disk_space(folder);
  const double peak = needs->kept + needs->passing;
  return peak - needs->there <= disk.free ||
         LANES_FAIL(
             error, peak > disk.total ? LANES_BAD_INPUT : LANES_FAILED,
             "the job needs %s more on the disk of %s, which has no space for that: %s is free",
             bytes_text(peak - needs->there).text, folder, bytes_text(disk.free).text);
}
