#include "store/sample_writer.h"

#include <libdeflate.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 20 };
static const RowShape CHECKSUM_SHAPE = {.type = STORE_INT64};

/* One rank lays the file out and claims its space, for MPI-IO does not always report a full disk.
 */
static bool lay_out(SampleWriter *writer, const char *path, LanesError *error) {
  const Job *job = &writer->record->job;
  PartHeader *header = &writer->header;
  StoreFile file;
  file_create(&file, path);
  record_write(&file, SAMPLES_FORMAT, writer->record, writer->team);
  part_transfer_header(&file, job, FORMAT_VERSION, header);
  part_transfer_examples(&file, job, (float *)writer->examples);
  state_arrays_transfer(&file, &writer->state);
  for (Column column = 0; column < COLUMN_COUNT; column++) {
    if (!column_present(job, column))
      continue;
    const ColumnName name = column_name(job, column);
    file_reserve(&file, part_checksum_name(&name).text, CHECKSUM_SHAPE, part_block_count(header));
    file_reserve(&file, name.text, column_shape(job, column), header->totals.count - header->first);
  }
  return file_close(&file, error) && folder_reserve_space(path, error);
}

static bool begin_at(SampleWriter *writer, Path path, LanesError *error) {
  writer->path = path;
  writer->draft = claim_draft(writer->claim, path.text);
  writer->header.block_rows = CEIL_DIV(BLOCK_BYTES, (int64_t)sample_bytes(&writer->record->job));
  const bool ok = writer->team->rank > 0 || lay_out(writer, writer->draft.text, error) ||
                  folder_commit(writer->draft.text, path.text, false, error);
  if (!team_agree(writer->team, ok, error))
    return false;
  writer->checksums = NEW(int64_t, COLUMN_COUNT * part_block_count(&writer->header));
  file_open_shared(&writer->file, writer->draft.text, writer->team);
  return true;
}

bool sample_writer_begin(SampleWriter *writer, LanesError *error) {
  const char *folder = writer->record->job.output;
  const Path segments = path_of("%s/" SEGMENTS_FOLDER, folder);
  return team_agree(writer->team,
                    writer->team->rank > 0 ||
                        claim_create_folder(writer->claim, segments.text, error),
                    error) &&
         begin_at(writer, part_segment_path(folder, writer->header.first), error);
}

/* A CRC is linear: that of a block is the XOR of those of its pieces, each moved on to the block's
 * end. */
static void add_checksums(SampleWriter *writer, Column column, const char *data, size_t bytes,
                          int64_t first, int64_t end) {
  const PartHeader *header = &writer->header;
  for (int64_t block = first / header->block_rows; first < end; block++) {
    const int64_t block_end =
        MIN((block + 1) * header->block_rows, header->totals.count - header->first);
    const int64_t rows = MIN(end, block_end) - first;
    const uLong piece = libdeflate_crc32(0, data, rows * bytes);
    writer->checksums[column * part_block_count(header) + block] ^=
        (int64_t)crc32_combine(piece, 0, (z_off_t)((block_end - first - rows) * bytes));
    first += rows;
    data += rows * bytes;
  }
}

void sample_writer_put(SampleWriter *writer, const SampleTable *table, int64_t row, int64_t first,
                       int64_t count) {
  first -= writer->header.first;
  for (Column column = 0; column < COLUMN_COUNT; column++) {
    const char *data = table_at(table, column, row);
    if (!data)
      continue;
    file_write_rows(&writer->file, table->name[column].text, table->shape[column], first, count,
                    data);
    add_checksums(writer, column, data, row_bytes(table->shape[column]), first, first + count);
  }
}

static void write_checksums(SampleWriter *writer) {
  const int64_t blocks = part_block_count(&writer->header);
  team_xor(writer->team, writer->checksums, (int)(COLUMN_COUNT * blocks));
  for (Column column = 0; writer->team->rank == 0 && column < COLUMN_COUNT; column++) {
    if (!column_present(&writer->record->job, column))
      continue;
    const ColumnName name = column_name(&writer->record->job, column);
    file_write_rows(&writer->file, part_checksum_name(&name).text, CHECKSUM_SHAPE, 0, blocks,
                    writer->checksums + column * blocks);
  }
  free(writer->checksums);
}

static bool read_back(const SampleWriter *writer, LanesError *error) {
  const Team *team = writer->team;
  const int64_t blocks = part_block_count(&writer->header),
                end = team_share(team, team->rank + 1, blocks);
  int64_t block = team_share(team, team->rank, blocks);
  if (block == end)
    return true;
  SampleTable table = table_create(&writer->record->job, writer->header.block_rows);
  StoreFile file;
  file_open(&file, writer->draft.text);
  for (; block < end && file_ok(&file); block++)
    part_read_blocks(&file, &writer->header, block, 1, &table);
  table_destroy(&table);
  return file_close(&file, error) ||
         LANES_FAIL(error, LANES_FAILED, "cannot write %s: it reads back wrong (%s)",
                    writer->path.text, file.cause);
}

bool sample_writer_commit(SampleWriter *writer, LanesError *error) {
  const Team *team = writer->team;
  write_checksums(writer);
  const bool written = team_agree(team, file_close(&writer->file, error), error) &&
                       team_agree(team, read_back(writer, error), error);
  return team_agree(team,
                    team->rank > 0
                        ? written
                        : folder_commit(writer->draft.text, writer->path.text, written, error),
                    error);
}

/* Ranks take the chunks in turn. */
static bool copy_parts(SampleWriter *writer, const SampleSet *set, Path joined, LanesError *error) {
  if (!begin_at(writer, joined, error))
    return false;
  SampleTable table = samples_chunk_table(set);
  SampleReader reader = {.set = set};
  for (int64_t first = 0, chunk = 0; first < set->totals.count && file_ok(&writer->file);
       first += samples_chunk_rows(set, first), chunk++) {
    if (chunk % writer->team->ranks != writer->team->rank)
      continue;
    if (!samples_read_chunk(&reader, first, &table, error))
      file_fail(&writer->file, "%s", error->message);
    sample_writer_put(writer, &table, 0, first, samples_chunk_rows(set, first));
  }
  samples_stop_reading(&reader);
  table_destroy(&table);
  return sample_writer_commit(writer, error);
}

bool sample_writer_join(SampleWriter *writer, LanesError *error) {
  const Team *team = writer->team;
  const char *folder = writer->record->job.output;
  const Path joined = path_of("%s/" SAMPLES_FILE, folder);
  SampleSet *set = samples_open(folder, error);
  if (set && set->totals.count != writer->header.totals.count)
    lanes_set_error(error, LANES_FAILED, "%s",
                    set->damage.status ? set->damage.message
                                       : "a segment of the samples has gone missing");
  bool ok = team_agree(team, set && set->totals.count == writer->header.totals.count, error) && set;
  if (ok && set->part_count > 1)
    ok = copy_parts(writer, set, joined, error);
  else if (ok && !set->has_joined)
    ok = team_agree(team,
                    team->rank > 0 || claim_move(writer->claim, part_segment_path(folder, 0).text,
                                                 joined.text, error),
                    error);
  if (ok && team->rank == 0)
    claim_remove_segments(writer->claim, 0);
  samples_close(set);
  return ok;
}
