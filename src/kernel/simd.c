#include "kernel/simd.h"

#include "base/base.h"

#include <strings.h>

SimdPath simd_path = SIMD_PORTABLE;
const char *const simd_path_names[SIMD_PATH_COUNT] = {"portable", "avx2", "avx512"};

bool simd_available(SimdPath path) {
#ifdef __x86_64__
  if (path == SIMD_AVX2)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (path == SIMD_AVX512)
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
#endif
  return path == SIMD_PORTABLE;
}

bool simd_choose(LanesError *error) {
  const char *wanted = getenv("LANES_SIMD");
  char offered[64] = "";
  for (int path = SIMD_PATH_COUNT - 1; path >= 0; path--) {
    if (!simd_available(path))
      continue;
    if (!wanted || !*wanted || strcasecmp(wanted, simd_path_names[path]) == 0) {
      simd_path = path;
      return true;
    }
    append(offered, sizeof offered, " %s", simd_path_names[path]);
  }
  return LANES_FAIL(error, LANES_BAD_INPUT, "LANES_SIMD is '%s', but this CPU runs only:%s", wanted,
                    offered);
}
