#include "store/checkpoint.h"

#include "store/folder.h"

static const char FORMAT[] = "LANES checkpoint";

static void transfer_net(StoreFile *file, const char *prefix, const NetArrays *net) {
  const RowShape row = {STORE_FLOAT, .width = LANES_TILE};
  if (net->weights)
    file_array(file, path_of("%sweights", prefix).text, row, net->weight_rows, net->weights);
  if (net->optimizer)
    file_array(file, path_of("%soptimizer", prefix).text, row, net->optimizer_rows, net->optimizer);
}

static void transfer_arrays(StoreFile *file, const Job *job, const CheckpointArrays *arrays) {
  if (!arrays)
    return;
  transfer_net(file, "", &arrays->net);
  transfer_net(file, "conditional_", &arrays->conditional);
  chains_transfer(file, job, arrays->chains);
}

bool checkpoint_write(const RunRecord *record, const CheckpointArrays *arrays, const Team *team,
                      LanesError *error) {
  const Job *job = &record->job;
  const Path path = path_of("%s/" CHECKPOINT_FILE, job->output);
  StoreFile file;
  file_create(&file, path_while_written(path.text).text);
  record_write(&file, FORMAT, record, team);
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
