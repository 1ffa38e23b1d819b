/* For libFuzzer: any bytes are refused, or give a sound graph. The first byte chooses the options.
 */
#include "job/couplings_file.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2)
    return 0;
  const Lattice lattices[] = {{1, {1, 1, 1}, LATTICE_GRAPH, BOUNDARY_OPEN},
                              lattice_square_torus(3)};
  const Disorder disorder = {DISORDER_FILE, .first_site = *data / 2 % 3 - 1,
                             .repeated_bonds = *data / 6 % 3};
  FILE *file = fmemopen((void *)(data + 1), size - 1, "r");
  LanesError error;
  const Graph *graph =
      couplings_read(file, &disorder, &lattices[*data % 2], (GraphFactors){1, 0}, &error);
  fclose(file);
  for (size_t k = 0; graph && k < graph->count; k++) {
    const Bond *bond = &graph->bonds[k];
    if (bond->earlier < 0 || bond->earlier > bond->later || bond->later >= graph->sites ||
        !isfinite(bond->J) || (k > 0 && bond_order(bond - 1, bond) >= 0))
      abort();
  }
  graphs_forget();
  return 0;
}
