#include "app/needs.h"

#include "base/base.h"
#include "source/recorder.h"
#include "source/source.h"
#include "store/folder.h"

#include <math.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TABLE_BYTES = 32 << 20 };

static const double PROGRAM_BYTES = 40e6, FILE_HEADER_BYTES = 3e5;

int64_t needs_round_rows(const Job *job, const Team *team) {
  return source_ops(job)->granule(job) * CEIL_DIV(team->workers, team->ranks);
}

int64_t needs_table_rows(const Job *job, const Team *team) {
  const int64_t round = needs_round_rows(job, team);
  const int64_t fit = TABLE_BYTES / (round * (int64_t)sample_bytes(job));
  const int64_t wanted = job->sample.count == NO_LIMIT ? fit : CEIL_DIV(job->sample.count, round);
  return round * MAX(MIN(fit, wanted), 1);
}

bool needs_estimate(const Job *job, const Team *team, Needs *needs, LanesError *error) {
  const double row = (double)sample_bytes(job), table = row * (double)needs_table_rows(job, team);
  const double bonds = job->model.graph ? (double)job->model.graph->count : 0,
               stored = 3 * sizeof(double) * bonds;
  SourceNeeds source;
  const bool ok = source_ops(job)->needs(job, team, table, &source, error);
  *needs = (Needs){
      .weights = source.weights,
      .memory = PROGRAM_BYTES + table + team->threads * recorder_bytes(job) + source.memory +
                graph_bytes_in_use() + 2 * stored,
      .checkpoint = FILE_HEADER_BYTES + stored + source.checkpoint,
      .samples = job->sample.count == NO_LIMIT
                     ? NAN
                     : FILE_HEADER_BYTES + stored + source.part + row * (double)job->sample.count,
  };
  return ok;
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
