/* The ways to part the lattice into A and B. */
#ifndef LANES_LATTICE_PARTITION_H
#define LANES_LATTICE_PARTITION_H

#include "lattice/lattice.h"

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

/* What mutual information needs of one sample and partition. The first three estimate beta E + ln
 * Z(a) + ln Z(b): at best, too low on average, and too high. Their order is the file format. */
enum { TERM_BEST, TERM_LOW, TERM_HIGH, TERM_CORRECTION, TERM_DRAWS, TERM_COUNT };

typedef struct {
  double of[TERM_COUNT];
} InformationTerms;

bool partition_in_a(const Partition *partition, const Lattice *lattice, int site);
int partition_bonds_cut(const Partition *partition, const Lattice *lattice);

#endif
