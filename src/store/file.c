#include "store/file.h"

#include "base/base.h"
#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5.h>
#include <libdeflate.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

static const char CHECKSUM[] = "crc32";

void file_fail(StoreFile *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (file_ok(file))
    vsnprintf(file->cause, sizeof file->cause, format, arguments);
  va_end(arguments);
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *file) {
  (void)depth;
  file_fail(file, "%s", entry->desc);
  return 0;
}

/* Passes on the result of an HDF5 call, which is negative if it failed. */
static hid_t checked(StoreFile *file, hid_t result) {
  if (result < 0 && errno != 0)
    file_fail(file, "%s", strerror(errno));
  if (result < 0) {
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, file);
    file_fail(file, "HDF5 gave no reason");
  }
  errno = 0;
  return result;
}

void file_library_start(void) {
  /* Files never change once others can see them, and many cluster file systems have no locks. */
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
  /* HDF5 never uses Open MPI's shared file pointers. These two kinds need file locks, or semaphores
   * whose names clash between users. */
  setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", 1);
  H5dont_atexit(); /* HDF5's exit handler crashes on a file whose close failed */
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static void start(StoreFile *file, const char *path, bool writing) {
  file_library_start();
  *file = (StoreFile){.writing = writing};
  snprintf(file->path, sizeof file->path, "%s", path);
  errno = 0;
}

void file_create(StoreFile *file, const char *path) {
  start(file, path, true);
  const hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
  /* From format 1.8 on, HDF5 checksums its own headers, and with them the attributes that they
   * hold. */
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
  H5Pset_attr_phase_change(creation, 255, 255);
  file->id = checked(file, H5Fcreate(path, H5F_ACC_TRUNC, creation, access));
  H5Pclose(access);
  H5Pclose(creation);
}

void file_open(StoreFile *file, const char *path) {
  start(file, path, false);
  file->is_sound = checked(file, access(path, R_OK)) != 0;
  file->id = file_ok(file) ? checked(file, H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT)) : 0;
}

/* MPI-IO is given the bare name, from within its folder: ROMIO takes all before a colon for a kind
 * of file system, and Open MPI overruns its buffers on a long path. */
static void open_on_all_ranks(StoreFile *file, const Team *team) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  const char *path = file->path, *name = strrchr(path, '/') + 1;
  const int home = (int)checked(file, open(".", O_PATH | O_CLOEXEC));
  if (file_ok(file))
    checked(file, chdir(path_of("%.*s", (int)(name - path), path).text));
  checked(file, H5Pset_fapl_mpio(access, team->comm, MPI_INFO_NULL));
  LanesError cause = {0};
  append(cause.message, sizeof cause.message, "%s", file->cause);
  if (team_agree(team, file_ok(file), &cause))
    file->id = checked(file, H5Fopen(name, H5F_ACC_RDWR, access));
  else
    file_fail(file, "%s", cause.message);
  if (home >= 0) {
    checked(file, fchdir(home));
    close(home);
  }
  H5Pclose(access);
}

void file_open_shared(StoreFile *file, const char *path, const Team *team) {
  start(file, path, true);
  if (team->ranks > 1)
    open_on_all_ranks(file, team);
  else
    file->id = checked(file, H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT));
}

static void close_array(StoreFile *file, OpenArray *array) {
  if (array->id > 0)
    checked(file, H5Dclose(array->id));
  *array = (OpenArray){0};
}

bool file_close(StoreFile *file, LanesError *error) {
  for (int k = 0; k < STORE_OPEN_ARRAYS; k++)
    close_array(file, &file->arrays[k]);
  if (file->id > 0 && file->writing) /* under MPI-IO, this makes every rank sync its writes */
    checked(file, H5Fflush(file->id, H5F_SCOPE_LOCAL));
  if (file->id > 0)
    checked(file, H5Fclose(file->id));
  file->id = 0;
  if (!file_ok(file) && !file->writing && !file->is_sound)
    return LANES_FAIL(error, LANES_FAILED, "%s is damaged: %s", file->path, file->cause);
  return file_ok(file) || LANES_FAIL(error, LANES_FAILED, "cannot %s %s: %s",
                                     file->writing ? "write" : "read", file->path, file->cause);
}

static hid_t type_id(StoreType type) {
  const hid_t ids[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT, H5T_NATIVE_INT64, H5T_NATIVE_INT8,
                       H5T_NATIVE_UINT8};
  return ids[type];
}

size_t row_bytes(RowShape shape) {
  static const size_t sizes[] = {sizeof(double), sizeof(float), sizeof(int64_t), sizeof(int8_t),
                                 sizeof(uint8_t)};
  return sizes[shape.type] * MAX(shape.width, 1) * MAX(shape.height, 1) * MAX(shape.depth, 1);
}

bool file_has_attribute(StoreFile *file, const char *name) {
  return file_ok(file) && checked(file, H5Aexists(file->id, name)) > 0;
}

static void transfer_attribute(StoreFile *file, const char *owner, const char *name, hid_t type,
                               void *value) {
  if (!file_ok(file))
    return;
  const hid_t scalar = H5Screate(H5S_SCALAR),
              object = checked(file, H5Oopen(file->id, owner, H5P_DEFAULT));
  const hid_t id =
      checked(file, file->writing ? H5Acreate2(object, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT)
                                  : H5Aopen(object, name, H5P_DEFAULT));
  const hid_t space = H5Aget_space(id);
  if (H5Sget_simple_extent_npoints(space) != 1)
    file_fail(file, "its attribute %s is not one value", name);
  else
    checked(file, file->writing ? H5Awrite(id, type, value) : H5Aread(id, type, value));
  H5Sclose(space);
  H5Aclose(id);
  H5Oclose(object);
  H5Sclose(scalar);
}

void file_number(StoreFile *file, const char *name, StoreType type, void *value) {
  transfer_attribute(file, "/", name, type_id(type), value);
}

/* Of fixed length, because HDF5 keeps other strings where it has no checksums. */
static void transfer_text(StoreFile *file, const char *name, char *text, size_t bytes) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, bytes);
  H5Tset_cset(type, H5T_CSET_UTF8);
  transfer_attribute(file, "/", name, type, text);
  H5Tclose(type);
}

void file_put_text(StoreFile *file, const char *name, const char *text) {
  transfer_text(file, name, (char *)text, strlen(text) + 1);
}

char *file_get_text(StoreFile *file, const char *name) {
  enum { LARGEST_ATTRIBUTE = 1 << 16 };
  char *text = NEW(char, LARGEST_ATTRIBUTE);
  transfer_text(file, name, text, LARGEST_ATTRIBUTE);
  return text;
}

enum { MAX_RANK = 4 };

typedef struct {
  int rank;
  hsize_t size[MAX_RANK];
} Extent;

static Extent extent_of(RowShape shape, size_t rows) {
  Extent extent = {1, {rows}};
  if (shape.depth)
    extent.size[extent.rank++] = shape.depth;
  if (shape.height)
    extent.size[extent.rank++] = shape.height;
  if (shape.width)
    extent.size[extent.rank++] = shape.width;
  return extent;
}

void file_reserve(StoreFile *file, const char *name, RowShape shape, size_t rows) {
  if (!file_ok(file))
    return;
  const Extent whole = extent_of(shape, rows);
  const hid_t space = H5Screate_simple(whole.rank, whole.size, NULL);
  const hid_t link = H5Pcreate(H5P_LINK_CREATE), layout = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_create_intermediate_group(link, 1);
  H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  const hid_t id =
      H5Dcreate2(file->id, name, type_id(shape.type), space, link, layout, H5P_DEFAULT);
  checked(file, H5Dclose(checked(file, id)));
  H5Pclose(layout);
  H5Pclose(link);
  H5Sclose(space);
}

static OpenArray open_array(StoreFile *file, const char *name) {
  OpenArray array = {.id =
                         file_ok(file) ? checked(file, H5Dopen2(file->id, name, H5P_DEFAULT)) : 0};
  append(array.name, sizeof array.name, "%s", name);
  return array;
}

static void transfer_rows(StoreFile *file, const OpenArray *array, RowShape shape, size_t first,
                          size_t rows, void *data, bool whole) {
  if (!file_ok(file))
    return;
  const Extent part = extent_of(shape, rows);
  const hid_t id = array->id, type = type_id(shape.type);
  const hid_t stored = H5Dget_space(id), memory = H5Screate_simple(part.rank, part.size, NULL);
  if (H5Sget_simple_extent_ndims(stored) != part.rank ||
      (whole && H5Sextent_equal(stored, memory) <= 0))
    file_fail(file, "%s does not have the size that the job implies", array->name);
  if (file_ok(file) && rows > 0) {
    H5Sselect_hyperslab(stored, H5S_SELECT_SET, (hsize_t[MAX_RANK]){first}, NULL, part.size, NULL);
    errno = 0;
    checked(file, file->writing ? H5Dwrite(id, type, memory, stored, H5P_DEFAULT, data)
                                : H5Dread(id, type, memory, stored, H5P_DEFAULT, data));
  }
  H5Sclose(memory);
  H5Sclose(stored);
}

static void transfer_once(StoreFile *file, const char *name, RowShape shape, size_t first,
                          size_t rows, void *data, bool whole) {
  OpenArray array = open_array(file, name);
  transfer_rows(file, &array, shape, first, rows, data, whole);
  close_array(file, &array);
}

static void transfer_checksum(StoreFile *file, const char *name, const void *data, size_t bytes) {
  const int64_t found = file_ok(file) && bytes > 0 ? (int64_t)libdeflate_crc32(0, data, bytes) : 0;
  int64_t stored = found;
  transfer_attribute(file, name, CHECKSUM, H5T_NATIVE_INT64, &stored);
  if (stored != found)
    file_fail(file, "%s does not match its checksum", name);
}

void file_array(StoreFile *file, const char *name, RowShape shape, size_t rows, void *data) {
  if (file->writing)
    file_reserve(file, name, shape, rows);
  transfer_once(file, name, shape, 0, rows, data, true);
  transfer_checksum(file, name, data, rows * row_bytes(shape));
}

static herr_t verify_link(hid_t group, const char *name, const H5L_info_t *link, void *context) {
  StoreFile *file = context;
  (void)link;
  if (checked(file, H5Aexists_by_name(group, name, CHECKSUM, H5P_DEFAULT)) <= 0)
    return 0;
  const hid_t id = checked(file, H5Dopen2(group, name, H5P_DEFAULT)), type = H5Dget_type(id),
              space = H5Dget_space(id);
  const size_t bytes = file_ok(file) ? H5Sget_simple_extent_npoints(space) * H5Tget_size(type) : 0;
  void *data = allocate(bytes, 1);
  if (bytes > 0)
    checked(file, H5Dread(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
  transfer_checksum(file, name, data, bytes);
  free(data);
  H5Sclose(space);
  H5Tclose(type);
  H5Dclose(id);
  return 0;
}

void file_verify_arrays(StoreFile *file) {
  if (file_ok(file))
    checked(file, H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_NATIVE, verify_link, file));
}

void file_write_rows(StoreFile *file, const char *name, RowShape shape, size_t first, size_t rows,
                     const void *data) {
  transfer_once(file, name, shape, first, rows, (void *)data, false);
}

void file_read_rows(StoreFile *file, const char *name, RowShape shape, size_t first, size_t rows,
                    void *data) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL); /* a thread-safe HDF5 keeps this for each thread */
  OpenArray *array = file->arrays;
  while (array->id > 0 && strcmp(array->name, name) != 0 &&
         array < file->arrays + STORE_OPEN_ARRAYS - 1)
    array++;
  if (strcmp(array->name, name) != 0) {
    close_array(file, array);
    *array = open_array(file, name);
  }
  transfer_rows(file, array, shape, first, rows, data, false);
}

const char *file_library_version(void) {
  return H5_VERS_INFO;
}
