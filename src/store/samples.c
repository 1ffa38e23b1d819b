#include "store/samples.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>

enum { ROWS_IN_A_CHUNK = 1 << 15, MOST_BLOCKS_IN_A_CHUNK = 8 };

bool samples_complete(const SampleOptions *options, const SampleTotals *totals) {
  return (options->count != NO_LIMIT && totals->count >= options->count) ||
         (options->time != NO_LIMIT && totals->seconds >= options->time);
}

Path part_segment_path(const char *folder, int64_t first) {
  return path_of("%s/" SEGMENTS_FOLDER "/%016" PRId64 ".h5", folder, first);
}

Path part_checksum_name(const ColumnName *column) {
  return path_of("checksums%s", strchr(column->text, '/'));
}

void part_transfer_header(StoreFile *file, const Job *job, int64_t version, PartHeader *header) {
  const RowShape group = {STORE_DOUBLE, .width = LANES_TILE};
  file_number(file, "samples_first", STORE_INT64, &header->first);
  file_number(file, "samples_end", STORE_INT64, &header->totals.count);
  file_number(file, "sample_seconds", STORE_DOUBLE, &header->totals.seconds);
  file_number(file, "sample_core_seconds", STORE_DOUBLE, &header->totals.core_seconds);
  file_number(file, "checksum_rows", STORE_INT64, &header->block_rows);
  if (!job_has_net(job))
    return;
  file_array(file, "probes/log_q", group, START_COUNT, header->probes.log_q);
  file_array(file, "probes/energy", group, START_COUNT, header->probes.energy);
  if (version >= 2)
    file_array(file, "probes/defect_log_q", group, 1, header->probes.defect_log_q);
  if (version < 3)
    return;
  file_array(file, "probes/defect_energy", group, 1, header->probes.defect_energy);
  file_array(file, "probes/witnesses",
             (RowShape){STORE_DOUBLE, .width = sizeof(Witness) / sizeof(double)},
             COUNT_OF(header->probes.witnesses), header->probes.witnesses);
}

void part_transfer_examples(StoreFile *file, const Job *job, float *examples) {
  const Lattice lattice = job_example_model(job).lattice;
  file_array(file, "examples", lattice_row_shape(&lattice, STORE_FLOAT), EXAMPLE_COUNT, examples);
}

void part_read_blocks(StoreFile *file, const PartHeader *header, int64_t first, int64_t count,
                      const SampleTable *table) {
  const int64_t size = header->block_rows,
                rows = MIN(count * size, header->totals.count - header->first - first * size);
  int64_t stored[MOST_BLOCKS_IN_A_CHUNK];
  for (Column column = 0; column < COLUMN_COUNT; column++) {
    if (!table->data[column])
      continue;
    file_read_rows(file, part_checksum_name(&table->name[column]).text,
                   (RowShape){.type = STORE_INT64}, first, count, stored);
    file_read_rows(file, table->name[column].text, table->shape[column], first * size, rows,
                   table->data[column]);
    for (int64_t k = 0; k < count && file_ok(file); k++)
      if (stored[k] !=
          libdeflate_crc32(0, table_at(table, column, k * size),
                           MIN(rows - k * size, size) * row_bytes(table->shape[column])))
        file_fail(file, "%s does not match its checksum, in the block from sample %" PRId64 " on",
                  table->name[column].text, header->first + (first + k) * size);
  }
}

static Path joined_path(const SampleSet *set) {
  const char *path = set->path.text;
  return path_is_folder(path) ? path_of("%s/" SAMPLES_FILE, path) : set->path;
}

static Path part_path(const SampleSet *set, int k) {
  return k == 0 && set->has_joined
             ? joined_path(set)
             : part_segment_path(set->path.text, k ? set->parts[k - 1].totals.count : 0);
}

static void end_at_damage(SampleSet *set, int part, const LanesError *damage) {
  set->damage = *damage;
  set->damaged = part_path(set, part);
  set->part_count = part;
  set->has_joined &= part > 0;
  set->totals = part ? set->parts[part - 1].totals : (SampleTotals){0};
}

/* `record` is scratch memory. */
static bool add_part(SampleSet *set, RunRecord *record, LanesError *error) {
  PartHeader header = {0};
  StoreFile file;
  file_open(&file, part_path(set, set->part_count).text);
  record_read(&file, SAMPLES_FORMAT, record);
  part_transfer_header(&file, &record->job, record->version, &header);
  if (header.first != set->totals.count || header.totals.count <= header.first ||
      header.block_rows < 1)
    file_fail(&file, "it does not hold the samples from %" PRId64 " on", set->totals.count);
  if (!file_close(&file, error)) {
    end_at_damage(set, set->part_count, error);
    return !file.is_sound;
  }
  set->parts = resize(set->parts, set->part_count + 1, sizeof *set->parts);
  set->parts[set->part_count++] = header;
  set->record = *record;
  set->totals = header.totals;
  set->probes = header.probes;
  return true;
}

SampleSet *samples_open(const char *path, LanesError *error) {
  SampleSet *set = NEW(SampleSet, 1);
  RunRecord *record = NEW(RunRecord, 1);
  set->path = path_of("%s", path);
  set->has_joined = path_exists(joined_path(set).text);
  bool ok = true;
  while (ok && set->damage.status == LANES_OK && path_exists(part_path(set, set->part_count).text))
    ok = add_part(set, record, error);
  free(record);
  if (ok)
    return set;
  samples_close(set);
  return NULL;
}

void samples_close(SampleSet *set) {
  if (set)
    free(set->parts);
  free(set);
}

static int part_holding(const SampleSet *set, int64_t sample) {
  int k = 0;
  while (k + 1 < set->part_count && set->parts[k].totals.count <= sample)
    k++;
  return k;
}

/* Small enough for the cache, unless that would leave too few rows. */
static int64_t full_chunk_rows(const PartHeader *part) {
  return MIN(CEIL_DIV(ROWS_IN_A_CHUNK, part->block_rows), MOST_BLOCKS_IN_A_CHUNK) *
         part->block_rows;
}

SampleTable samples_chunk_table(const SampleSet *set) {
  int64_t rows = 1;
  for (const PartHeader *part = set->parts; part < set->parts + set->part_count; part++)
    rows = MAX(rows, MIN(full_chunk_rows(part), part->totals.count - part->first));
  return table_create(&set->record.job, rows);
}

int64_t samples_chunk_rows(const SampleSet *set, int64_t first) {
  const PartHeader *part = &set->parts[part_holding(set, first)];
  return MIN(full_chunk_rows(part), part->totals.count - first);
}

void samples_stop_reading(SampleReader *reader) {
  if (reader->part)
    file_close(&reader->file, &(LanesError){0});
  reader->part = NULL;
}

bool samples_read_chunk(SampleReader *reader, int64_t first, const SampleTable *table,
                        LanesError *error) {
  const SampleSet *set = reader->set;
  const int k = part_holding(set, first);
  const PartHeader *part = &set->parts[k];
  if (!reader->part || reader->part->first != part->first) {
    samples_stop_reading(reader);
    file_open(&reader->file, part_path(set, k).text);
  }
  part_read_blocks(&reader->file, part, (first - part->first) / part->block_rows,
                   CEIL_DIV(samples_chunk_rows(set, first), part->block_rows), table);
  reader->part = file_ok(&reader->file) ? part : NULL;
  return reader->part || file_close(&reader->file, error);
}

void samples_verify(SampleSet *set) {
  if (set->part_count == 0)
    return;
  SampleTable table = samples_chunk_table(set);
  SampleReader reader = {.set = set};
  LanesError damage;
  for (int64_t first = 0; first < set->totals.count;) {
    if (samples_read_chunk(&reader, first, &table, &damage))
      first += samples_chunk_rows(set, first);
    else
      end_at_damage(set, part_holding(set, first), &damage);
  }
  samples_stop_reading(&reader);
  table_destroy(&table);
}

bool samples_read_extras(const SampleSet *set, float *examples, char **provenance,
                         LanesError *error) {
  StoreFile file;
  file_open(&file, part_path(set, 0).text);
  part_transfer_examples(&file, &set->record.job, examples);
  *provenance = record_read_provenance(&file);
  return file_close(&file, error);
}

bool samples_read_state(const SampleSet *set, const StateArrays *arrays, LanesError *error) {
  if (set->part_count == 0)
    return LANES_FAIL(error, LANES_FAILED, "the samples in %s have gone missing", set->path.text);
  StoreFile file;
  file_open(&file, part_path(set, set->part_count - 1).text);
  state_arrays_transfer(&file, arrays);
  return file_close(&file, error);
}
