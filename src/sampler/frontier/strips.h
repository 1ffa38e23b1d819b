/* The sums from which windows are read. Each recent slab and each layer of the floor has a table
 * of the sums over all earlier rows and columns. A row's strips are differences of their rows. */
#ifndef LANES_SAMPLER_FRONTIER_STRIPS_H
#define LANES_SAMPLER_FRONTIER_STRIPS_H

#include "sampler/frontier/border.h"

typedef struct {
  const Border *border;
  LanesRow *strips, *tables;

} BorderSums;

static inline size_t border_table_rows(const Border *border) {
  return (size_t)border->stack.rows * (border->stack.columns + 1) * border->channels;
}

/* Where the row that is being drawn adds up its sites. */
static inline LanesRow *border_open_row(const BorderSums *sums) {
  return sums->strips + sums->border->channels * sums->border->stack.column_period;
}

/* Before row y of slab z. The floor of a stack of rows stays the same, and is built only `anew`. */
SIMD_DECLARE(void, strips_build, (const BorderSums *sums, int y, int z, bool anew));
/* Takes the open row into the table of slab z, or into that of the floor's layer z. */
SIMD_DECLARE(void, strips_close_row, (const BorderSums *sums, int y, int z, bool of_floor));

#endif
