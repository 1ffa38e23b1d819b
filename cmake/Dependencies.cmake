# Finds every library, or stops naming the first that is missing. The Debian packages that provide
# them are listed in tools/packages.txt.
include(CheckCSourceCompiles)
include(CheckSymbolExists)

set(oldest_GNU 8)
set(oldest_Clang 14)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "LANES needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, or newer, and "
    "${CMAKE_C_COMPILER} has version ${CMAKE_C_COMPILER_VERSION}. Set CC to a newer compiler, "
    "and build in a new folder.")
endif()
check_c_source_compiles([[
  #include <stdlib.h>
  #if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ < 228
  #error
  #endif
  int main(void) { return 0; }]] LANES_RECENT_LIBC)
if(NOT LANES_RECENT_LIBC)
  message(FATAL_ERROR "LANES needs glibc 2.28 or newer, as in RHEL 8, Debian 10 and Ubuntu 20.04.")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10 REQUIRED COMPONENTS C)
# CMake's own HDF5_IS_PARALLEL is wrong for HDF5 2.
set(CMAKE_REQUIRED_INCLUDES ${HDF5_C_INCLUDE_DIRS})
unset(LANES_PARALLEL_HDF5 CACHE)
check_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h LANES_PARALLEL_HDF5)
unset(CMAKE_REQUIRED_INCLUDES)
if(NOT LANES_PARALLEL_HDF5)
  message(FATAL_ERROR "The HDF5 in ${HDF5_INCLUDE_DIRS} is serial. Set HDF5_ROOT to a parallel one.")
endif()

# Defines the target dep::NAME from a header and, unless it is header-only, a library.
function(find_dependency_files name header)
  add_library(dep::${name} INTERFACE IMPORTED)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  target_include_directories(dep::${name} INTERFACE ${${name}_INCLUDE_DIR})
  if(ARGN)
    find_library(${name}_LIBRARY NAMES ${ARGN} REQUIRED)
    target_link_libraries(dep::${name} INTERFACE ${${name}_LIBRARY})
  endif()
endfunction()

find_dependency_files(fftw fftw3.h fftw3)
find_dependency_files(fftwf fftw3.h fftw3f)
find_dependency_files(yaml yaml.h yaml)
find_dependency_files(zlib zlib.h z)
find_dependency_files(deflate libdeflate.h deflate)
find_dependency_files(jansson jansson.h jansson)
find_dependency_files(random123 Random123/philox.h)
