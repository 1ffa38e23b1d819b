#include "lattice/partition.h"
#include "lattice/lattice.h"

const char *const partition_names[PARTITION_MASK] = {"strip", "square", "diagonal", "chessboard"};

bool partition_in_a(const Partition *partition, int L, int site) {
  const int x = site % L, y = site / L;
  switch (partition->kind) {
  case PARTITION_STRIP:
    return y < L / 2;
  case PARTITION_SQUARE:
    return x < L / 2 && y < L / 2;
  case PARTITION_DIAGONAL:
    return (x < L / 2) == (y < L / 2);
  case PARTITION_CHESSBOARD:
    return (x + y) % 2 == 0;
  default:
    return partition->lines[y] >> x & 1;
  }
}

int partition_bonds_cut(const Partition *partition, int L) {
  int count = 0;
  for (int site = 0; site < L * L; site++)
    for (int direction = 1; direction < 4; direction += 2)
      count += partition_in_a(partition, L, site) !=
               partition_in_a(partition, L, lattice_neighbour(L, site, direction));
  return count;
}
