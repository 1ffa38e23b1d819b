#include "estimate/overlap_planes.h"

#include "model/packed_spins.h"

enum { WORD_BITS = 64 };

size_t overlap_planes_bytes(const Model *model, int side) {
  const size_t count = MAX(side, 1);
  return model->lattice.dimensions * count * CEIL_DIV(model_sites(model) / count, WORD_BITS) *
         sizeof(uint64_t);
}

OverlapPlanes overlap_planes_create(const Model *model, int side, int configurations) {
  const Lattice *lattice = &model->lattice;
  const int sites = model_sites(model), count = MAX(side, 1);
  OverlapPlanes planes = {sites,
                          0,
                          count,
                          CEIL_DIV(sites / count, WORD_BITS),
                          allocate(count, sizeof *planes.phases),
                          .places = NEW(int, (size_t)lattice->dimensions *sites)};
  for (int axis = 0; axis < lattice->dimensions; axis++) {
    if (side ? !lattice_wraps(lattice, axis) || lattice->side[axis] != side : axis > 0)
      continue;
    int *filled = NEW(int, count);
    for (int site = 0; site < sites; site++) {
      const int plane = side ? lattice_place(lattice, site).of[axis] : 0;
      planes.places[(size_t)planes.axes * sites + site] =
          (planes.axes * count + plane) * planes.words * WORD_BITS + filled[plane]++;
    }
    free(filled);
    planes.axes++;
  }
  for (int plane = 0; plane < count; plane++)
    sincos(2 * M_PI * plane / count, &planes.phases[plane][0], &planes.phases[plane][1]);
  planes.bits = NEW(uint64_t, (size_t)configurations * planes.axes * count * planes.words);
  return planes;
}

void overlap_planes_release(OverlapPlanes *planes) {
  free(planes->phases);
  free(planes->places);
  free(planes->bits);
}

void overlap_planes_put(OverlapPlanes *planes, int configuration, const uint8_t *spins) {
  uint64_t *bits = overlap_planes_of(planes, configuration);
  const unsigned *place = (const unsigned *)planes->places;
  for (int axis = 0; axis < planes->axes; axis++)
    for (unsigned site = 0; site < (unsigned)planes->sites; site++, place++)
      bits[*place / WORD_BITS] |= (uint64_t)packed_spin_is_up(spins, site) << *place % WORD_BITS;
}
