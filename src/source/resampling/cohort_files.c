/* A population that is under way has a file of its own, so that any rank can take it up. */
#include "source/resampling/cohort.h"

#include <inttypes.h>
#include <string.h>

static Path file_of(const Cohort *cohort, int population) {
  const int64_t number = cohort->first + population;
  return path_of("%s/" POPULATIONS_FOLDER "/%s%" PRId64 ".h5",
                 cohort->resampler->drawer.job->output, cohort->notes ? "pilot-" : "",
                 cohort->notes ? number : number * cohort->size);
}

void resampler_transfer_stamp(StoreFile *file, const Resampler *resampler, int size) {
  enum { LAYOUT_VERSION = 2 };
  const int64_t own[] = {LAYOUT_VERSION, resampler->train_steps, resampler->drawer.job->seed, size};
  int64_t stamp[COUNT_OF(own)];
  memcpy(stamp, own, sizeof own);
  file_array(file, "stamp", (RowShape){.type = STORE_INT64}, COUNT_OF(stamp), stamp);
  if (memcmp(stamp, own, sizeof own) != 0)
    file_fail(file, "it belongs to another run");
}

/* Writes or reads. */
static void transfer(StoreFile *file, const Cohort *cohort, int population) {
  const int tile = population * cohort->tiles;
  resampler_transfer_stamp(file, cohort->resampler, cohort->size);
  file_array(file, "slabs", (RowShape){.type = STORE_INT64}, 1, &cohort->progress[population]);
  file_array(file, "states", (RowShape){STORE_FLOAT, .width = LANES_TILE},
             cohort->tiles * cohort->rows, cohort_state(cohort, tile));
  file_array(file, "members", (RowShape){STORE_DOUBLE, .width = sizeof(Member) / sizeof(double)},
             (size_t)cohort->tiles * LANES_TILE, cohort->members + tile * LANES_TILE);
  const size_t bytes = cohort->note_bytes;
  if (cohort->notes)
    file_array(file, "notes", (RowShape){.type = STORE_INT8}, bytes, cohort->notes + tile * bytes);
}

/* A population whose file is damaged is drawn again. */
void cohort_load(Cohort *cohort) {
  const size_t rows = cohort->tiles * cohort->rows;
  for (int population = 0; population < cohort->count; population++) {
    const Path path = file_of(cohort, population);
    if (path_exists(path.text)) {
      StoreFile file;
      file_open(&file, path.text);
      transfer(&file, cohort, population);
      if (file_close(&file, &(LanesError){0})) {
        cohort->saved[population] = cohort->progress[population];
        continue;
      }
      memset(cohort_state(cohort, population * cohort->tiles), 0, rows * sizeof(LanesRow));
    }
    cohort->progress[population] = 0;
    for (int i = 0; i < cohort->tiles * LANES_TILE; i++)
      cohort->members[population * cohort->tiles * LANES_TILE + i] = (Member){.family = i};
  }
}

bool cohort_save(const Cohort *cohort, int64_t first, const Claim *claim, LanesError *error) {
  bool ok = true;
  for (int population = (int)(first - cohort->first); ok && population < cohort->count;
       population++) {
    if (cohort->progress[population] == cohort->saved[population])
      continue;
    const Path path = file_of(cohort, population), draft = claim_draft(claim, path.text);
    StoreFile file;
    file_create(&file, draft.text);
    transfer(&file, cohort, population);
    ok = folder_commit(draft.text, path.text, file_close(&file, error), error);
    cohort->saved[population] = cohort->progress[population];
  }
  return ok;
}
