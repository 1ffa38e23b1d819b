/* The table of models. A line here is all that a new one needs outside its own folder. */
#include "model/model.h"

#define EACH_MODEL(MODEL)                                                                          \
  MODEL(ising)                                                                                     \
  MODEL(potts)                                                                                     \
  MODEL(phi4)                                                                                      \
  MODEL(spins)

#define DECLARE(name) extern const ModelType name##_type;
#define LIST(name) &name##_type,

EACH_MODEL(DECLARE)
const ModelType *const model_types[] = {EACH_MODEL(LIST) NULL};
