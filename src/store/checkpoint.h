/* checkpoint.h5: the job, the weights and all else that training needs to go on. One rank writes
 * and reads it. */
#ifndef LANES_STORE_CHECKPOINT_H
#define LANES_STORE_CHECKPOINT_H

#include "store/claim.h"
#include "store/record.h"
#include "store/state_arrays.h"

/* The one before is kept. */
bool checkpoint_write(const Claim *claim, const RunRecord *record, const StateArrays *arrays,
                      const Team *team, LanesError *error);
/* Reads the newest that is sound. `arrays` may be NULL. So may `damage`, which otherwise says why
 * the newest was passed over, or has the status LANES_OK. */
bool checkpoint_read(const char *folder, RunRecord *record, const StateArrays *arrays,
                     LanesError *damage, LanesError *error);

/* As JobSource's kept_graph. `output` holds a run or a scan. */
const Graph *checkpoint_kept_graph(const char *output, const Model *model);

#endif
