#include "store/checkpoint.h"

#include "job/graph_source.h"
#include "store/folder.h"
#include "store/scan_folder.h"

static const char FORMAT[] = "LANES checkpoint";

bool checkpoint_write(const Claim *claim, const RunRecord *record, const StateArrays *arrays,
                      const Team *team, LanesError *error) {
  const Job *job = &record->job;
  const Path path = path_of("%s/" CHECKPOINT_FILE, job->output),
             draft = claim_draft(claim, path.text);
  StoreFile file;
  file_create(&file, draft.text);
  record_write(&file, FORMAT, record, team);
  state_arrays_transfer(&file, arrays);
  const bool written = file_close(&file, error);
  if (written) /* until the commit, readers fall back to it */
    claim_move(claim, path.text, path_of("%s/" PREVIOUS_CHECKPOINT_FILE, job->output).text,
               &(LanesError){0});
  return folder_commit(draft.text, path.text, written, error);
}

static bool read_file(StoreFile *file, const char *path, RunRecord *record,
                      const StateArrays *arrays, LanesError *error) {
  file_open(file, path);
  record_read(file, FORMAT, record);
  if (file_ok(file))
    state_arrays_transfer(file, arrays);
  return file_close(file, error);
}

bool checkpoint_read(const char *folder, RunRecord *record, const StateArrays *arrays,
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

const Graph *checkpoint_kept_graph(const char *output, const Model *model) {
  PathList folders = folder_list_points(output);
  RunRecord *record = NEW(RunRecord, 1);
  const Graph *graph = NULL;
  path_list_add(&folders, output);
  for (int k = 0; k < folders.count && !graph; k++)
    if (folder_has_checkpoint(folders.of[k]) &&
        checkpoint_read(folders.of[k], record, NULL, NULL, &(LanesError){0}) &&
        graph_source_same(&record->job.model, model))
      graph = record->job.model.graph;
  free(record);
  path_list_release(&folders);
  return graph;
}
