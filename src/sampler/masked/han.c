/* The hierarchical autoregressive network (Bialas, Korcyl, Stebel, arXiv:2203.10989). A top net
 * draws the lines that cut the torus into four squares. Then one net per level draws the cross in
 * each square given its border, which leaves four smaller squares. The last are single sites. */
#include "base/base.h"
#include "model/bonds.h"
#include "sampler/masked/cascade.h"

static bool takes(const Model *model) {
  const int L = lattice_side(&model->lattice);
  return lattice_is_square_torus(&model->lattice) && model_is_neighbour_ferromagnet(model) &&
         L >= 4 && (L & (L - 1)) == 0;
}

static int site_at(int L, int x, int y) {
  const Lattice torus = lattice_square_torus(L);
  return lattice_site_at(&torus, (Offset){{x, y}});
}

static void add_top(Cascade *cascade, const SamplerOptions *options, int L) {
  const int count = 4 * L - 4;
  int *sites = NEW(int, count), *next = sites;
  for (int line = 0; line < L; line += L / 2) {
    for (int x = 0; x < L; x++)
      if (line == 0 || x != 0)
        *next++ = site_at(L, x, line);
    for (int y = 1; y < L; y++)
      if (line == 0 || y != L / 2)
        *next++ = site_at(L, line, y);
  }
  cascade_add_level(cascade, options, 0, count, 1, sites);
}

/* Lists the border, once round, and then the cross of the square whose corner is (x, y) and whose
 * border lines are `side` apart. Corners touch no inner site and are left out. */
static int *list_square(int L, int x, int y, int side, int *next) {
  for (int i = 1; i < side; i++)
    *next++ = site_at(L, x + i, y);
  for (int i = 1; i < side; i++)
    *next++ = site_at(L, x + side, y + i);
  for (int i = 1; i < side; i++)
    *next++ = site_at(L, x + side - i, y + side);
  for (int i = 1; i < side; i++)
    *next++ = site_at(L, x, y + side - i);
  const int middle = side / 2;
  for (int i = 1; i < side; i++)
    *next++ = site_at(L, x + i, y + middle);
  for (int i = 1; i < side; i++)
    if (i != middle)
      *next++ = site_at(L, x + middle, y + i);
  return next;
}

static void add_crosses(Cascade *cascade, const SamplerOptions *options, int L, int side) {
  const int border = 4 * (side - 1), cross = 2 * side - 3, squares = (L / side) * (L / side);
  int *sites = NEW(int, (border + cross) * (size_t)squares), *next = sites;
  for (int y = 0; y < L; y += side)
    for (int x = 0; x < L; x += side)
      next = list_square(L, x, y, side, next);
  cascade_add_level(cascade, options, border, cross, squares, sites);
}

static Sampler *create(const Model *model, const SamplerOptions *options) {
  const SamplerOptions heat_bath = {.depth = 0, .neighbours = true};
  Cascade *cascade = cascade_create(model, options);
  add_top(cascade, options, lattice_side(&model->lattice));
  for (int side = lattice_side(&model->lattice) / 2; side >= 2; side /= 2)
    add_crosses(cascade, side > 2 ? options : &heat_bath, lattice_side(&model->lattice), side);
  return cascade_finish(cascade);
}

const SamplerType han_type = {"han",
                              "a ferromagnet of nearest neighbours in no field, on a periodic "
                              "square lattice of L x L sites, with L a power of two from 4 up",
                              takes, .create = create, .lends_from_side = 8};
