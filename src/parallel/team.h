/* The ranks and threads that work on one run. All MPI calls live here. A collective function must
 * be called by every rank of the team, outside parallel regions. */
#ifndef LANES_PARALLEL_TEAM_H
#define LANES_PARALLEL_TEAM_H

#include "lanes/error.h"
#include "lanes/tile.h"

#include <mpi.h>
#include <stddef.h>

typedef struct {
  MPI_Comm comm;
  int rank, ranks;
  int threads;        /* of this rank */
  int workers;        /* threads of all ranks */
  int ranks_on_node;  /* that share this rank's memory */
  int sharers;        /* ranks that were given this rank's cores */
  int sharers_before; /* those of them with a lower rank */
  char advice[256];   /* why cores are idle or shared; empty if they are not */
} Team;

/* Collective. A process that no launcher started is a team by itself, and never starts MPI. */
Team team_start(void);
void team_finish(void);
/* OMP_PROC_BIND puts the threads of every process on its first cores. This moves those of ranks
 * that share cores apart. It lasts until OpenMP replaces threads, after a region with fewer of
 * them. */
void team_bind_threads(const Team *team);
/* Collective. Cuts the team into `count` of consecutive ranks, and gives this rank's, with its
 * number. */
Team team_split(const Team *team, int count, int *number);
void team_release(Team *part);

/* This process by itself, with all its threads and no MPI. */
Team team_of_threads(void);
/* This rank by itself, with one thread. */
Team team_of_one(void);

const char *team_library_version(void);

/* Collective. True if `ok` on every rank; otherwise all get the first failed rank's error. */
bool team_agree(const Team *team, bool ok, LanesError *error);
/* Collective. From rank 0. */
void team_broadcast(const Team *team, void *data, size_t bytes);
/* Collective, in place. */
void team_sum(const Team *team, double *values, int count);
void team_max(const Team *team, double *values, int count);
void team_xor(const Team *team, int64_t *values, int count);
/* Collective. Sleeps rather than spins, so that waiting ranks do not disturb a timing. */
void team_wait_quietly(const Team *team);

/* Where rank r's share of `count` items starts; r may be team->ranks. */
static inline int64_t team_share(const Team *team, int r, int64_t count) {
  return count / team->ranks * r + count % team->ranks * r / team->ranks;
}

typedef enum { TEAM_TO_RANK_0, TEAM_FROM_RANK_0 } TeamDirection;

/* Collective. `items` holds a rank's own share of `count`, and on rank 0 has room for all. */
void team_move_shares(const Team *team, TeamDirection direction, void *items, size_t item_bytes,
                      int count);
/* Collective. Sends sent[r] consecutive items to each rank r in turn, and takes received[r]. */
void team_deal(const Team *team, size_t item_bytes, const void *out, const int *sent, void *in,
               const int *received);

/* In the next two, rank r owns the rows from bounds[r] to bounds[r + 1]. */

/* Collective. Sums `values`, 32 to a row, over ranks; only a rank's own rows are valid after. */
void team_sum_shares(const Team *team, double *values, const size_t *bounds);
/* Collective. Gives every rank the rows that the others own. */
void team_exchange_shares(const Team *team, LanesRow *rows, const size_t *bounds);

#endif
