/* An HDF5 file that remembers its first failure: later calls do nothing, and file_close reports it.
 * All HDF5 calls live here. Names may lie in groups, which are made as needed. */
#ifndef LANES_STORE_FILE_H
#define LANES_STORE_FILE_H

#include "parallel/team.h"

#include <limits.h>

enum { STORE_OPEN_ARRAYS = 64 };

typedef struct {
  char name[64];
  int64_t id;
} OpenArray;

typedef struct {
  int64_t id;
  OpenArray arrays[STORE_OPEN_ARRAYS]; /* that file_read_rows has opened */
  bool writing;
  bool is_sound; /* it failed, but not because it is damaged */
  char path[PATH_MAX];
  char cause[512]; /* empty while all is well */
} StoreFile;

typedef enum { STORE_DOUBLE, STORE_FLOAT, STORE_INT64, STORE_INT8, STORE_UINT8 } StoreType;

/* An array is `rows` of these. Its shape is [rows, depth, height, width]. */
typedef struct {
  StoreType type;
  size_t width, height, depth; /* 0 for a dimension that is not there */
} RowShape;

size_t row_bytes(RowShape shape);

/* Call before MPI starts. Otherwise MPI_Finalize shuts HDF5 down, which crashes after a failed
 * write. */
void file_library_start(void);

void file_create(StoreFile *file, const char *path);
void file_open(StoreFile *file, const char *path);
/* Collective, as is the file_close that follows. Only file_write_rows may come between. The path
 * has a slash. Meanwhile no other thread may use a relative path. */
void file_open_shared(StoreFile *file, const char *path, const Team *team);
bool file_close(StoreFile *file, LanesError *error);

__attribute__((format(printf, 2, 3))) void file_fail(StoreFile *file, const char *format, ...);
static inline bool file_ok(const StoreFile *file) {
  return !*file->cause;
}

/* Attributes of the root group. */
bool file_has_attribute(StoreFile *file, const char *name);
void file_put_text(StoreFile *file, const char *name, const char *text);
/* Release with free(). Empty after a failure. */
char *file_get_text(StoreFile *file, const char *name);
/* Writes or reads one number, as the file was opened. */
void file_number(StoreFile *file, const char *name, StoreType type, void *value);

/* Writes or reads a whole array, as the file was opened. It is stored with its CRC-32, and reading
 * fails unless it has that and just this size. */
void file_array(StoreFile *file, const char *name, RowShape shape, size_t rows, void *data);

/* A plain contiguous array, whose rows any rank can then write by itself. */
void file_reserve(StoreFile *file, const char *name, RowShape shape, size_t rows);
void file_write_rows(StoreFile *file, const char *name, RowShape shape, size_t first, size_t rows,
                     const void *data);
/* Threads may take turns at this. */
void file_read_rows(StoreFile *file, const char *name, RowShape shape, size_t first, size_t rows,
                    void *data);

/* Checks every whole array, also those that are not read. */
void file_verify_arrays(StoreFile *file);

const char *file_library_version(void);

#endif
