/* The ways to part the lattice into A and B. */
#ifndef LANES_MODEL_PARTITION_H
#define LANES_MODEL_PARTITION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  PARTITION_STRIP,
  PARTITION_SQUARE,
  PARTITION_DIAGONAL,
  PARTITION_CHESSBOARD,
  PARTITION_MASK
} PartitionKind;

enum { MAX_PARTITIONS = 8, MASK_MAX_SIDE = 64, PARTITION_NAME_BYTES = 64 };

extern const char *const partition_names[PARTITION_MASK];

typedef struct {
  PartitionKind kind;
  char name[PARTITION_NAME_BYTES];
  uint64_t lines[MASK_MAX_SIDE]; /* of a mask: bit x of line y is set in A */
} Partition;

typedef struct {
  int count;
  Partition of[MAX_PARTITIONS];
} Partitions;

bool partition_in_a(const Partition *partition, int L, int site);
int partition_bonds_cut(const Partition *partition, int L);

#endif
