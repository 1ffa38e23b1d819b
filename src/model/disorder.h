/* Where a model's couplings come from, if they differ from bond to bond. */
#ifndef LANES_MODEL_DISORDER_H
#define LANES_MODEL_DISORDER_H

#include "lattice/lattice.h"
#include "model/graph.h"

typedef enum { DISORDER_NONE, DISORDER_GAUSSIAN, DISORDER_BIMODAL, DISORDER_FILE } DisorderKind;
extern const char *const disorder_names[DISORDER_FILE];
/* A file's lines stand for E = -sum J s s', or for its negative. */
typedef enum { SIGN_MINUS, SIGN_PLUS } CouplingSign;
typedef enum { REPEATS_REFUSED, REPEATS_ADD, REPEATS_ONCE } RepeatedBonds;

enum { COUPLINGS_PATH_BYTES = 1024 };

typedef struct {
  DisorderKind kind;
  int64_t instance;
  double negative_share; /* of bimodal bonds */
  /* The rest is for a file. */
  char path[COUPLINGS_PATH_BYTES];
  CouplingSign sign;
  int first_site; /* -1 leaves it to the file */
  RepeatedBonds repeated_bonds;
} Disorder;

static inline bool disorder_is_drawn(const Disorder *disorder) {
  return disorder->kind == DISORDER_GAUSSIAN || disorder->kind == DISORDER_BIMODAL;
}

/* Multiplies every bond by `scale`, and adds `field` at every site. */
typedef struct {
  double scale, field;
} GraphFactors;

/* The instance. It is the same in every release. */
const Graph *disorder_draw(const Disorder *disorder, const Lattice *lattice, GraphFactors factors);
/* As graph_create, after the factors. */
const Graph *disorder_graph(int sites, Bond *bonds, size_t count, GraphFactors factors);

#endif
