/* Files named *_simd.c are compiled once per instruction set, with SIMD_BUILD set to its name.
 * Their functions are declared with SIMD_DECLARE, and both defined and called as SIMD(name). */
#ifndef LANES_KERNEL_SIMD_H
#define LANES_KERNEL_SIMD_H

#include "lanes/error.h"
#include "lanes/tile.h"

typedef enum { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512, SIMD_PATH_COUNT } SimdPath;

extern SimdPath simd_path;
extern const char *const simd_path_names[SIMD_PATH_COUNT];

bool simd_available(SimdPath path);
/* Sets simd_path to what the environment variable LANES_SIMD names, else to the widest. */
bool simd_choose(LanesError *error);

#define SIMD_DECLARE(type, name, parameters)                                                       \
  type name##_portable parameters, name##_avx2 parameters, name##_avx512 parameters

#define SIMD_PASTE(name, build) name##_##build
#define SIMD_JOIN(name, build) SIMD_PASTE(name, build)

#if defined(SIMD_BUILD)
#define SIMD(name) SIMD_JOIN(name, SIMD_BUILD)
#elif defined(__x86_64__)
#define SIMD(name)                                                                                 \
  (simd_path == SIMD_AVX512 ? name##_avx512                                                        \
   : simd_path == SIMD_AVX2 ? name##_avx2                                                          \
                            : name##_portable)
#else
#define SIMD(name) name##_portable
#endif

/* A tile is a whole number of vectors, so no lane takes a scalar path that rounds differently. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument
#define EACH_LANE(l) _Pragma("omp simd") for (int l = 0; l < LANES_TILE; l++)

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#endif
