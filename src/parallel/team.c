#include "parallel/team.h"

#include "base/base.h"

#include <limits.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

static bool mpi_started;

static bool under_launcher(void) {
  return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK") ||
         getenv("PALS_RANKID");
}

static void add_place(int place, cpu_set_t *cores) {
  int ids[CPU_SETSIZE];
  omp_get_place_proc_ids(place, ids);
  for (int k = 0; k < omp_get_place_num_procs(place); k++)
    CPU_SET(ids[k], cores);
}

/* The cores that this process may use. OMP_PROC_BIND narrows the main thread's own mask. */
static cpu_set_t usable_cores(void) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  for (int place = 0; place < omp_get_num_places(); place++)
    add_place(place, &cores);
  return cores;
}

/* Ranks whose cores start at the same one have been given the same cores. */
static void count_sharers(Team *team, MPI_Comm node, const cpu_set_t *own) {
  int lowest = 0;
  while (lowest < CPU_SETSIZE && !CPU_ISSET(lowest, own))
    lowest++;
  MPI_Comm sharing;
  MPI_Comm_split(node, lowest, team->rank, &sharing);
  MPI_Comm_rank(sharing, &team->sharers_before);
  MPI_Comm_size(sharing, &team->sharers);
  MPI_Comm_free(&sharing);
}

void team_bind_threads(const Team *team) {
  const int places = omp_get_num_places();
  if (team->sharers <= 1 || places == 0 || omp_get_proc_bind() == omp_proc_bind_false)
    return;
#pragma omp parallel num_threads(team->threads)
  {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    add_place((team->sharers_before * team->threads + omp_get_thread_num()) * places /
                  (team->sharers * team->threads),
              &cores);
    sched_setaffinity(0, sizeof cores, &cores);
  }
}

/* Ranks on a node divide its cores among them, unless OMP_NUM_THREADS says otherwise. */
static void size_threads(Team *team) {
  const cpu_set_t own = usable_cores();
  cpu_set_t on_node = own;
  if (team->ranks > 1) {
    MPI_Comm node;
    MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &team->ranks_on_node);
    MPI_Allreduce(MPI_IN_PLACE, &on_node, sizeof on_node, MPI_BYTE, MPI_BOR, node);
    count_sharers(team, node, &own);
    MPI_Comm_free(&node);
  }
  const int cores = CPU_COUNT(&on_node), online = (int)sysconf(_SC_NPROCESSORS_ONLN);
  const int fair_share = MAX(1, MIN(CPU_COUNT(&own), cores / team->ranks_on_node));
  team->threads = getenv("OMP_NUM_THREADS") ? omp_get_max_threads() : fair_share;
  omp_set_num_threads(team->threads);

  const int busy = team->threads * team->ranks_on_node;
  if (busy > cores)
    append(team->advice, sizeof team->advice, "%d threads share %d core%s, which is slow", busy,
           cores, cores == 1 ? "" : "s");
  else if (busy < online && under_launcher() && !getenv("SLURM_JOB_ID") &&
           !getenv("OMP_NUM_THREADS"))
    append(team->advice, sizeof team->advice,
           "using %d of this node's %d cores; for more, start more ranks or give mpirun "
           "--bind-to none",
           busy, online);
}

Team team_of_one(void) {
  return (Team){.comm = MPI_COMM_SELF, .ranks = 1, .threads = 1, .workers = 1, .ranks_on_node = 1};
}

static void count_workers(Team *team) {
  double workers = team->threads;
  team_sum(team, &workers, 1);
  team->workers = (int)workers;
}

Team team_start(void) {
  Team team = team_of_one();
  if (under_launcher()) {
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    mpi_started = true;
    team.comm = MPI_COMM_WORLD;
    MPI_Comm_rank(team.comm, &team.rank);
    MPI_Comm_size(team.comm, &team.ranks);
  }
  size_threads(&team);
  team_bind_threads(&team);
  count_workers(&team);
  return team;
}

Team team_of_threads(void) {
  Team team = team_of_one();
  team.workers = team.threads = omp_get_max_threads();
  return team;
}

Team team_split(const Team *team, int count, int *number) {
  Team part = *team;
  *number = (int)((int64_t)team->rank * count / team->ranks);
  if (team->ranks > 1) {
    MPI_Comm_split(team->comm, *number, team->rank, &part.comm);
    MPI_Comm_rank(part.comm, &part.rank);
    MPI_Comm_size(part.comm, &part.ranks);
    count_workers(&part);
  }
  return part;
}

void team_release(Team *part) {
  if (part->comm != MPI_COMM_WORLD && part->comm != MPI_COMM_SELF)
    MPI_Comm_free(&part->comm);
}

void team_finish(void) {
  if (mpi_started)
    MPI_Finalize();
}

const char *team_library_version(void) {
  static char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(text, &length); /* allowed without MPI_Init */
  return text;
}

bool team_agree(const Team *team, bool ok, LanesError *error) {
  if (team->ranks == 1)
    return ok;
  int first_failed = ok ? team->ranks : team->rank;
  MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, team->comm);
  if (first_failed < team->ranks)
    MPI_Bcast(error, sizeof *error, MPI_BYTE, first_failed, team->comm);
  return ok && first_failed == team->ranks;
}

void team_broadcast(const Team *team, void *data, size_t bytes) {
  for (size_t sent = 0; team->ranks > 1 && sent < bytes; sent += INT_MAX)
    MPI_Bcast((char *)data + sent, (int)MIN(bytes - sent, INT_MAX), MPI_BYTE, 0, team->comm);
}

void team_sum(const Team *team, double *values, int count) {
  if (team->ranks > 1)
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, team->comm);
}

void team_max(const Team *team, double *values, int count) {
  if (team->ranks > 1)
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, team->comm);
}

void team_xor(const Team *team, int64_t *values, int count) {
  if (team->ranks > 1)
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_BXOR, team->comm);
}

void team_wait_quietly(const Team *team) {
  if (team->ranks == 1)
    return;
  MPI_Request request;
  MPI_Ibarrier(team->comm, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
    usleep(1000);
}

static MPI_Datatype item_type(size_t bytes) {
  MPI_Datatype type;
  MPI_Type_contiguous((int)bytes, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  return type;
}

/* Where each rank's items start. Release with free(). */
static int *starts_of(const Team *team, const int *counts) {
  int *starts = NEW(int, team->ranks);
  for (int r = 1; r < team->ranks; r++)
    starts[r] = starts[r - 1] + counts[r - 1];
  return starts;
}

void team_move_shares(const Team *team, TeamDirection direction, void *items, size_t item_bytes,
                      int count) {
  if (team->ranks == 1)
    return;
  int *counts = NEW(int, team->ranks);
  for (int r = 0; r < team->ranks; r++)
    counts[r] = (int)(team_share(team, r + 1, count) - team_share(team, r, count));
  int *starts = starts_of(team, counts);
  MPI_Datatype item = item_type(item_bytes);
  void *own = team->rank == 0 ? MPI_IN_PLACE : items;
  if (direction == TEAM_TO_RANK_0)
    MPI_Gatherv(own, counts[team->rank], item, items, counts, starts, item, 0, team->comm);
  else
    MPI_Scatterv(items, counts, starts, item, own, counts[team->rank], item, 0, team->comm);
  MPI_Type_free(&item);
  free(starts);
  free(counts);
}

void team_deal(const Team *team, size_t item_bytes, const void *out, const int *sent, void *in,
               const int *received) {
  int *out_starts = starts_of(team, sent), *in_starts = starts_of(team, received);
  MPI_Datatype item = item_type(item_bytes);
  MPI_Alltoallv(out, sent, out_starts, item, in, received, in_starts, item, team->comm);
  MPI_Type_free(&item);
  free(in_starts);
  free(out_starts);
}

/* A ring: each share visits every rank, gaining its values, and ends at its owner. Open MPI's
 * MPI_Reduce_scatter does the same, but allocates and copies the whole array on every call. */
void team_sum_shares(const Team *team, double *values, const size_t *bounds) {
  enum { PIECE = 16384 }; /* doubles that arrive and are added while still in cache */
  static double arrived[PIECE];
  const int n = team->ranks, next = (team->rank + 1) % n, previous = (team->rank + n - 1) % n;
  for (int hop = 1; hop < n; hop++) {
    const int out = (team->rank + n - hop) % n, in = (out + n - 1) % n;
    size_t sent = bounds[out] * LANES_TILE, received = bounds[in] * LANES_TILE;
    const size_t send_end = bounds[out + 1] * LANES_TILE, receive_end = bounds[in + 1] * LANES_TILE;
    while (sent < send_end || received < receive_end) {
      const int sending = (int)MIN(send_end - sent, PIECE);
      const int receiving = (int)MIN(receive_end - received, PIECE);
      MPI_Sendrecv(values + sent, sending, MPI_DOUBLE, sending ? next : MPI_PROC_NULL, 0, arrived,
                   receiving, MPI_DOUBLE, receiving ? previous : MPI_PROC_NULL, 0, team->comm,
                   MPI_STATUS_IGNORE);
      for (int i = 0; i < receiving; i++)
        values[received + i] += arrived[i];
      sent += sending;
      received += receiving;
    }
  }
}

void team_exchange_shares(const Team *team, LanesRow *rows, const size_t *bounds) {
  if (team->ranks == 1)
    return;
  int *starts = NEW(int, 2 * team->ranks), *counts = starts + team->ranks;
  for (int r = 0; r < team->ranks; r++) {
    starts[r] = (int)bounds[r];
    counts[r] = (int)(bounds[r + 1] - bounds[r]);
  }
  MPI_Datatype row = item_type(sizeof *rows);
  MPI_Allgatherv(MPI_IN_PLACE, 0, row, rows, counts, starts, row, team->comm);
  MPI_Type_free(&row);
  free(starts);
}
