#include "lattice/partition.h"

const char *const partition_names[PARTITION_MASK] = {"strip", "square", "diagonal", "chessboard"};

bool partition_in_a(const Partition *partition, const Lattice *lattice, int site) {
  const Offset place = lattice_place(lattice, site);
  const int last = lattice->dimensions - 1;
  int upper_halves = 0, sum = 0;
  for (int axis = 0; axis <= last; axis++) {
    upper_halves += place.of[axis] >= lattice->side[axis] / 2;
    sum += place.of[axis];
  }
  switch (partition->kind) {
  case PARTITION_STRIP:
    return place.of[last] < lattice->side[last] / 2;
  case PARTITION_SQUARE:
    return upper_halves == 0;
  case PARTITION_DIAGONAL:
    return upper_halves % 2 == 0;
  case PARTITION_CHESSBOARD:
    return sum % 2 == 0;
  default:
    return partition->lines[site / lattice->side[0]] >> place.of[0] & 1;
  }
}

int partition_bonds_cut(const Partition *partition, const Lattice *lattice) {
  int count = 0;
  for (int site = 0; site < lattice_sites(lattice); site++) {
    for (int bond = 0; bond < lattice_bond_count(lattice); bond++) {
      const int other = lattice_neighbour(lattice, site, 2 * bond + 1);
      count += other != OUTSIDE && partition_in_a(partition, lattice, site) !=
                                       partition_in_a(partition, lattice, other);
    }
  }
  return count;
}
