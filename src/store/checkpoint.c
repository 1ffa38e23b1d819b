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

bool checkpoint_write(const Claim *claim, const RunRecord *record, const CheckpointArrays *arrays,
                      const Team *team, LanesError *error) {
  const Job *job = &record->job;
  const Path path = path_of("%s/" CHECKPOINT_FILE, job->output),
             draft = claim_draft(claim, path.text);
  StoreFile file;
  file_create(&file, draft.text);
  record_write(&file, FORMAT, record, team);
  transfer_arrays(&file, job, arrays);
  const bool written = file_close(&file, error);
  if (written) /* until the commit, readers fall back to it */
    claim_move(claim, path.text, path_of("%s/" PREVIOUS_CHECKPOINT_FILE, job->output).text,
               &(LanesError){0});
  return folder_commit(draft.text, path.text, written, error);
}

static bool read_file(StoreFile *file, const char *path, RunRecord *record,
                      const CheckpointArrays *arrays, LanesError *error) {
  file_open(file, path);
  record_read(file, FORMAT, record);
  if (file_ok(file))
    transfer_arrays(file, &record->job, arrays);
  return file_close(file, error);
}

bool checkpoint_read(const char *folder, RunRecord *record, const CheckpointArrays *arrays,
                     LanesError *damage, LanesError *error) {
  const Path newest = path_of("%s/" CHECKPOINT_FILE, folder),
             previous = path_of("%s/" PREVIOUS_CHECKPOINT_FILE, folder);
  const bool has_newest = path_exists(newest.text);
  LanesError unused, second;
  damage = damage ? damage : &unused;
  damage->status = LANES_OK;
  StoreFile file;
  if (read_file(&file, newest.text, record, arrays, error))
    return true;
  if ((has_newest && file.is_sound) || !path_exists(previous.text))
    return false;
  if (has_newest)
    *damage = *error;
  return read_file(&file, previous.text, record, arrays, &second) ||
         LANES_FAIL(error, LANES_FAILED, "%s; and %s", error->message, second.message);
}
