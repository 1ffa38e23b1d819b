#include "store/samples.h"

#include "base/base.h"

#include <inttypes.h>

static const char FORMAT[] = "LANES samples";

enum { COPY_BYTES = 8 << 20 };

bool samples_complete(const SampleOptions *options, const SampleTotals *totals) {
  return (options->count != NO_LIMIT && totals->count >= options->count) ||
         (options->time != NO_LIMIT && totals->seconds >= options->time);
}

static Path segment_path(const char *folder, int64_t first) {
  return path_of("%s/" SEGMENTS_FOLDER "/%016" PRId64 ".h5", folder, first);
}

static void transfer_range(StoreFile *file, int64_t *first, SampleTotals *totals) {
  file_number(file, "samples_first", STORE_INT64, first);
  file_number(file, "samples_end", STORE_INT64, &totals->count);
  file_number(file, "sample_seconds", STORE_DOUBLE, &totals->seconds);
  file_number(file, "sample_core_seconds", STORE_DOUBLE, &totals->core_seconds);
}

static void transfer_probes(StoreFile *file, const Job *job, Probes *probes) {
  const RowShape group = {STORE_DOUBLE, .width = LANES_TILE};
  if (job->chain)
    return;
  file_array(file, "probes/log_q", group, START_COUNT, probes->log_q);
  file_array(file, "probes/energy", group, START_COUNT, probes->energy);
}

/* One rank lays the file out and claims its space, for MPI-IO does not always report a full disk.
 */
static bool lay_out(const char *path, SamplePart part, const Team *team, LanesError *error) {
  StoreFile file;
  file_create(&file, path);
  record_write(&file, FORMAT, part.record, team);
  transfer_range(&file, &part.first, &part.totals);
  chains_transfer(&file, &part.record->job, part.chains);
  transfer_probes(&file, &part.record->job, (Probes *)part.probes);
  for (Column column = 0; column < COLUMN_COUNT; column++)
    if (column_present(&part.record->job, column))
      file_reserve(&file, column_names[column], column_shape(&part.record->job, column),
                   part.totals.count - part.first);
  return file_close(&file, error) && folder_claim_space(path, error);
}

static bool begin_at(const char *path, StoreFile *file, const SamplePart *part, const Team *team,
                     LanesError *error) {
  const Path partial = path_while_written(path);
  const bool ok = team->rank > 0 || lay_out(partial.text, *part, team, error) ||
                  folder_commit(path, false, error);
  if (!team_agree(team, ok, error))
    return false;
  file_open_shared(file, partial.text, team);
  return true;
}

static bool commit_at(const char *path, StoreFile *file, const Team *team, LanesError *error) {
  const bool written = team_agree(team, file_close(file, error), error);
  return team_agree(team, team->rank > 0 ? written : folder_commit(path, written, error), error);
}

bool samples_begin(StoreFile *file, const SamplePart *part, const Team *team, LanesError *error) {
  const char *folder = part->record->job.output;
  const Path segments = path_of("%s/" SEGMENTS_FOLDER, folder);
  return team_agree(team, team->rank > 0 || folder_create(segments.text, error), error) &&
         begin_at(segment_path(folder, part->first).text, file, part, team, error);
}

void samples_put(StoreFile *file, const SamplePart *part, const SampleTable *table, int64_t row,
                 int64_t first, int64_t count) {
  for (Column column = 0; column < COLUMN_COUNT; column++)
    if (table->data[column])
      file_write_rows(file, column_names[column], table->shape[column], first - part->first, count,
                      table_at(table, column, row));
}

bool samples_commit(StoreFile *file, const SamplePart *part, const Team *team, LanesError *error) {
  return commit_at(segment_path(part->record->job.output, part->first).text, file, team, error);
}

static Path joined_path(const SampleSet *set) {
  const char *path = set->path.text;
  return path_is_folder(path) ? path_of("%s/" SAMPLES_FILE, path) : set->path;
}

static bool add_part(SampleSet *set, const char *path, LanesError *error) {
  const int64_t expected = set->totals.count;
  int64_t first = 0;
  StoreFile file;
  file_open(&file, path);
  record_read(&file, FORMAT, &set->record);
  transfer_range(&file, &first, &set->totals);
  transfer_probes(&file, &set->record.job, &set->probes);
  if (first != expected || set->totals.count <= first)
    file_fail(&file, "it does not hold the samples from %" PRId64 " on", expected);
  set->ends = resize(set->ends, set->part_count + 1, sizeof *set->ends);
  set->ends[set->part_count++] = set->totals.count;
  return file_close(&file, error);
}

SampleSet *samples_open(const char *path, LanesError *error) {
  SampleSet *set = NEW(SampleSet, 1);
  set->path = path_of("%s", path);
  set->has_joined = path_exists(joined_path(set).text);
  bool ok = !set->has_joined || add_part(set, joined_path(set).text, error);
  while (ok && path_exists(segment_path(path, set->totals.count).text))
    ok = add_part(set, segment_path(path, set->totals.count).text, error);
  if (ok)
    return set;
  samples_close(set);
  return NULL;
}

void samples_close(SampleSet *set) {
  if (set)
    free(set->ends);
  free(set);
}

static Path part_path(const SampleSet *set, int k) {
  return k == 0 && set->has_joined ? joined_path(set)
                                   : segment_path(set->path.text, k ? set->ends[k - 1] : 0);
}

bool samples_read_chains(const char *folder, const ChainStates *chains, LanesError *error) {
  SampleSet *set = samples_open(folder, error);
  if (!set)
    return false;
  StoreFile file;
  file_open(&file, part_path(set, set->part_count - 1).text);
  chains_transfer(&file, &set->record.job, chains);
  samples_close(set);
  return file_close(&file, error);
}

bool samples_read(const SampleSet *set, int64_t first, int64_t count, const SampleTable *table,
                  LanesError *error) {
  for (int k = 0; k < set->part_count; k++) {
    const int64_t start = k ? set->ends[k - 1] : 0;
    const int64_t from = MAX(first, start), to = MIN(first + count, set->ends[k]);
    if (from >= to)
      continue;
    StoreFile file;
    file_open(&file, part_path(set, k).text);
    for (Column column = 0; column < COLUMN_COUNT; column++)
      if (table->data[column])
        file_read_rows(&file, column_names[column], table->shape[column], from - start, to - from,
                       table_at(table, column, from - first));
    if (!file_close(&file, error))
      return false;
  }
  return true;
}

/* Collective. Each rank copies its share. */
static bool copy_parts(const SampleSet *set, const SamplePart *whole, const Team *team,
                       LanesError *error) {
  const Path path = joined_path(set);
  StoreFile file;
  if (!begin_at(path.text, &file, whole, team, error))
    return false;
  SampleTable table =
      table_create(&whole->record->job, CEIL_DIV(COPY_BYTES, sample_bytes(&whole->record->job)));
  const int64_t end = team_share(team, team->rank + 1, set->totals.count);
  for (int64_t first = team_share(team, team->rank, set->totals.count);
       first < end && file_ok(&file); first += table.capacity) {
    const int64_t count = MIN(end - first, table.capacity);
    if (!samples_read(set, first, count, &table, error))
      file_fail(&file, "%s", error->message);
    samples_put(&file, whole, &table, 0, first, count);
  }
  table_destroy(&table);
  return commit_at(path.text, &file, team, error);
}

bool samples_join(const SamplePart *whole, const Team *team, LanesError *error) {
  const Job *job = &whole->record->job;
  SampleSet *set = samples_open(job->output, error);
  bool ok = team_agree(team, set != NULL, error) && set;
  if (ok && set->part_count > set->has_joined)
    ok = copy_parts(set, whole, team, error);
  if (ok && team->rank == 0)
    folder_remove_segments(job->output);
  samples_close(set);
  return ok;
}
