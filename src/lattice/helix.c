#include "lattice/helix.h"

#include "lattice/stretch.h"

int helix_delta(const Lattice *lattice, Offset step) {
  const int *side = lattice->side;
  return (step.of[0] + side[0] * (step.of[1] + side[1] * step.of[2])) % lattice_sites(lattice);
}

/* Returns their number, and lists them unless `seams` is NULL. */
static int find_seams(const Lattice *lattice, Offset step, Seam *seams) {
  const int sites = lattice_sites(lattice), ahead = helix_delta(lattice, step) + sites;
  int count = 0;
  for (Stretch s = stretch_start(lattice, &step, 1); stretch_next(&s);) {
    if (s.starts[0] == (s.first + ahead) % sites)
      continue;
    for (int x = 0; seams && x < s.length; x++)
      seams[count + x] = (Seam){s.first + x, (s.first + x + ahead) % sites,
                                s.is_inside ? s.starts[0] + x : OUTSIDE};
    count += s.length;
  }
  return count;
}

size_t helices_seam_bytes(const Lattice *lattice, const Offset *steps, int count) {
  size_t seams = 0;
  for (int k = 0; k < count; k++)
    seams += find_seams(lattice, steps[k], NULL);
  return seams * sizeof(Seam);
}

void helices_wind(const Lattice *lattice, const Offset *steps, int count, Helix *helices,
                  Seam *room) {
  const int sites = lattice_sites(lattice);
  for (int k = 0; k < count; k++) {
    const int delta = helix_delta(lattice, steps[k]);
    const HelixPart bulk = {MAX(0, -delta), MIN(sites, sites - delta), delta};
    const HelixPart closing = delta < 0 ? (HelixPart){0, bulk.first, delta + sites}
                                        : (HelixPart){bulk.end, sites, delta - sites};
    helices[k] = (Helix){delta, {bulk, closing}, find_seams(lattice, steps[k], room), room};
    room += helices[k].seam_count;
  }
}

static int neighbour_steps(const Lattice *lattice, Offset steps[MAX_NEIGHBOURS]) {
  const int count = 2 * lattice_bond_count(lattice);
  for (int direction = 0; direction < count; direction++)
    steps[direction] = lattice_step(lattice, direction);
  return count;
}

size_t neighbour_helices_seam_bytes(const Lattice *lattice) {
  Offset steps[MAX_NEIGHBOURS];
  return helices_seam_bytes(lattice, steps, neighbour_steps(lattice, steps));
}

void neighbour_helices_wind(const Lattice *lattice, Helix *helices, Seam *room) {
  Offset steps[MAX_NEIGHBOURS];
  helices_wind(lattice, steps, neighbour_steps(lattice, steps), helices, room);
}
