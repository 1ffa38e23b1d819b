/* checkpoint.h5: the job, the weights and all else that training needs to go on. One rank writes
 * and reads it. */
#ifndef LANES_STORE_CHECKPOINT_H
#define LANES_STORE_CHECKPOINT_H

#include "store/chains.h"
#include "store/record.h"

/* When reading, an array that is NULL is skipped. */
typedef struct {
  LanesRow *weights, *optimizer;
  size_t weight_rows, optimizer_rows;
} NetArrays;

typedef struct {
  NetArrays net, conditional;
  const ChainStates *chains;
} CheckpointArrays;

bool checkpoint_write(const RunRecord *record, const CheckpointArrays *arrays, const Team *team,
                      LanesError *error);
/* `arrays` may be NULL. */
bool checkpoint_read(const char *folder, RunRecord *record, const CheckpointArrays *arrays,
                     LanesError *error);

#endif
