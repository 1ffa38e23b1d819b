#include "update/update.h"

#include "update/hmc.h"
#include "update/metropolis.h"
#include "update/swendsen_wang.h"
#include "update/wolff.h"

/* swendsen-wang comes before wolff because it needs no tuning and reaches every site, which suits a
 * short chain. */
const UpdateType *const update_types[] = {&swendsen_wang_type, &wolff_type, &hmc_type,
                                          &metropolis_type, NULL};

const UpdateType *update_preferred(const Model *model) {
  const UpdateType *const *type = update_types;
  while (type[1] && !(*type)->takes(model))
    type++;
  return *type;
}

void *update_work(const UpdateType *type, const Model *model) {
  void *work = allocate(1, type->work_bytes(model));
  type->start_work(model, work);
  return work;
}
