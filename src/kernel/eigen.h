/* Eigenvectors of small symmetric matrices. LAPACK is not used, because some builds of OpenBLAS are
 * not thread-safe, and all of them map hundreds of megabytes and hang where that is refused. */
#ifndef LANES_KERNEL_EIGEN_H
#define LANES_KERNEL_EIGEN_H

#include "kernel/simd.h"

enum { EIGEN_MOST = 64 };

/* Writes n <= EIGEN_MOST orthonormal eigenvectors, one to a line and in no special order. Both
 * arrays have `stride` floats to a line. False, with nothing written, if the matrix is not finite.
 */
SIMD_DECLARE(bool, eigenvectors, (int n, int stride, const float *matrix, float *vectors));

#endif
