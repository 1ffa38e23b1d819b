cmake_minimum_required(VERSION 3.20)
project(lanes VERSION 1.0.0 DESCRIPTION "Lattice neural sampler" LANGUAGES C)

option(LANES_WERROR "Treat compiler warnings as errors" OFF)
option(LANES_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(LANES_FUZZ "With Clang: also build job_fuzz, a libFuzzer program for the job reader" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
# Installed programs find the libraries of the modules that they were built with.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_definitions(_GNU_SOURCE)
# The two -fno flags let loops with sqrt and comparisons vectorise; neither changes a result.
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes
                    -fno-math-errno -fno-trapping-math -fno-semantic-interposition
                    $<$<BOOL:${LANES_WERROR}>:-Werror>)
# Clang otherwise warns of each `omp simd` loop that it leaves scalar.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
add_link_options(LINKER:--as-needed)
if(LANES_SANITIZE OR LANES_FUZZ)
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all
                      $<$<BOOL:${LANES_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(include src)
link_libraries(OpenMP::OpenMP_C m)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS src/*_simd.c)
file(GLOB app_sources CONFIGURE_DEPENDS src/app/*.c)
file(GLOB analyze_sources CONFIGURE_DEPENDS tools/analyze/*.c)
file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.c)
list(REMOVE_ITEM sources ${simd_sources} ${app_sources} ${api_sources})

add_custom_target(version BYPRODUCTS version.c VERBATIM COMMAND ${CMAKE_COMMAND}
  -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${PROJECT_BINARY_DIR}/version.c
  -DVERSION=${PROJECT_VERSION} "-DCOMPILER=${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}"
  -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)

add_library(lanes_core STATIC ${sources} ${PROJECT_BINARY_DIR}/version.c)
add_dependencies(lanes_core version)
target_link_libraries(lanes_core PUBLIC MPI::MPI_C Threads::Threads ${HDF5_C_LIBRARIES} dep::fftw dep::fftwf dep::yaml
                                        dep::jansson dep::zlib dep::deflate)
target_include_directories(lanes_core SYSTEM PUBLIC ${HDF5_C_INCLUDE_DIRS})

# One source, one build per instruction set: see src/kernel/simd.h.
function(add_simd_build name)
  add_library(simd_${name} OBJECT ${simd_sources})
  target_compile_definitions(simd_${name} PRIVATE SIMD_BUILD=${name})
  target_compile_options(simd_${name} PRIVATE -ffp-contract=fast ${ARGN})
  target_link_libraries(simd_${name} PRIVATE dep::random123 dep::fftwf)
  target_sources(lanes_core PRIVATE $<TARGET_OBJECTS:simd_${name}>)
endfunction()

add_simd_build(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_simd_build(avx2 -mavx2 -mfma -mtune=haswell)
  add_simd_build(avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mtune=skylake-avx512
                 -mprefer-vector-width=512)
endif()

add_executable(lanes ${app_sources})
add_executable(analyze ${analyze_sources})
target_link_libraries(lanes PRIVATE lanes_core)
target_link_libraries(analyze PRIVATE lanes_core)

add_library(lanes_api SHARED ${api_sources})
target_link_libraries(lanes_api PRIVATE lanes_core)
target_link_options(lanes_api PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/api/exports.map)
set_target_properties(lanes_api PROPERTIES OUTPUT_NAME lanes EXPORT_NAME lanes INTERFACE_LINK_LIBRARIES ""
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
include(cmake/Install.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
