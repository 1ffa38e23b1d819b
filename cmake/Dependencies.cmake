# Finds every library, or stops naming the first that is missing. The Debian packages that provide
# them are listed in tools/packages.txt.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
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
