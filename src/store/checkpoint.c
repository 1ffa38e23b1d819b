#include "store/checkpoint.h"

#include "store/folder.h"

static const char FORMAT[] = "LANES checkpoint";

static void transfer_arrays(StoreFile *file, const Job *job, const CheckpointArrays *arrays) {
  const RowShape row = {STORE_FLOAT, .width = LANES_TILE};
  if (arrays && arrays->weights)
    file_array(file, "weights", row, arrays->weight_rows, arrays->weights);
  if (arrays && arrays->optimizer)
    file_array(file, "optimizer", row, arrays->optimizer_rows, arrays->optimizer);
  chains_transfer(file, job, arrays ? arrays->chains : NULL);
}

bool checkpoint_write(const Job *job, const TrainState *training, const CheckpointArrays *arrays,
                      const Team *team, LanesError *error) {
  const Path path = path_of("%s/" CHECKPOINT_FILE, job->output);
  StoreFile file;
  file_create(&file, path_while_written(path.text).text);
  record_write(&file, FORMAT, job, training, team);
  transfer_arrays(&file, job, arrays);
  return folder_commit(path.text, file_close(&file, error), error);
}

bool checkpoint_read(const char *folder, RunRecord *record, const CheckpointArrays *arrays,
                     LanesError *error) {
  StoreFile file;
  file_open(&file, path_of("%s/" CHECKPOINT_FILE, folder).text);
  record_read(&file, FORMAT, record);
  transfer_arrays(&file, &record->job, arrays);
  return file_close(&file, error);
}
