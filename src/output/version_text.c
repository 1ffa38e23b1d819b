#include "output/version_text.h"
#include "base/version.h"
#include "kernel/simd.h"
#include "store/file.h"

#include <fftw3.h>
#include <jansson.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>
#include <zlib.h>

void version_text_print(const char *program) {
  const char *mpi = team_library_version();
  printf("%s %s (commit %s, %s, %s kernels)\n", program, lanes_version, lanes_commit,
         lanes_compiler, simd_path_names[simd_path]);
  printf("%.*s\n%s\n%s\n", (int)strcspn(mpi, ",\n"), mpi, file_library_version(), fftw_version);
  printf("libyaml %s, Jansson %s, zlib %s, libdeflate %s\n", yaml_get_version_string(),
         jansson_version_str(), zlibVersion(), LIBDEFLATE_VERSION_STRING);
}
