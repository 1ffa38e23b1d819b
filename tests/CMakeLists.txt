option(LANES_REQUIRE_TESTS "Fail, rather than leave the tests out, if their tools are missing" OFF)
find_package(cmocka CONFIG QUIET)
find_program(JQ jq)
find_program(H5DIFF h5diff)
if(NOT cmocka_FOUND OR NOT JQ OR NOT H5DIFF)
  if(LANES_REQUIRE_TESTS)
    message(FATAL_ERROR "The tests need cmocka, jq and h5diff.")
  endif()
  message(STATUS "Leaving the tests out: they need cmocka, jq and h5diff.")
  return()
endif()

add_library(test_support STATIC support.c subject.c plain.c)
target_link_libraries(test_support PUBLIC lanes_core dep::random123 ${CMOCKA_LIBRARIES})
target_compile_definitions(test_support PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

add_executable(enumerate enumerate.c)
set_target_properties(enumerate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(enumerate PRIVATE lanes_core)

add_executable(multicanonical hunt/multicanonical.c)
set_target_properties(multicanonical PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(multicanonical PRIVATE m)

add_library(cluster_mock MODULE cluster_mock.c)
target_link_libraries(cluster_mock PRIVATE ${CMAKE_DL_LIBS})

# So that the linters see them; cli/install.sh builds the first as users do.
add_library(example OBJECT ../examples/blume-capel/blume_capel.c)
add_library(fuzz_target OBJECT job_fuzz.c)

if(LANES_FUZZ)
  add_executable(job_fuzz $<TARGET_OBJECTS:fuzz_target>)
  target_link_libraries(job_fuzz PRIVATE lanes_core)
  target_link_options(job_fuzz PRIVATE -fsanitize=fuzzer)
endif()

# tests/NAME_test.c runs once; tests/NAME_simd_test.c once on each instruction set that the CPU has.
file(GLOB unit_tests CONFIGURE_DEPENDS *_test.c)
foreach(source ${unit_tests})
  get_filename_component(program ${source} NAME_WE)
  string(REGEX REPLACE "(_simd)?_test$" "" name ${program})
  add_executable(${program} ${source})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${program} PRIVATE test_support)
  if(program MATCHES "_simd_test$")
    foreach(path portable avx2 avx512)
      add_test(NAME ${name}.${path} COMMAND ${program})
      set_tests_properties(${name}.${path} PROPERTIES ENVIRONMENT LANES_SIMD=${path}
                                                      SKIP_RETURN_CODE 77)
    endforeach()
  else()
    add_test(NAME ${name} COMMAND ${program})
  endif()
endforeach()
target_link_libraries(api_test PRIVATE lanes_api)

set(seconds 1500)
if(LANES_SANITIZE)
  set(seconds 7200)
endif()
# Scripts use the programs as a user would. The folder is the label.
foreach(label cli slow)
  file(GLOB scripts CONFIGURE_DEPENDS ${label}/*.sh)
  foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME ${label}.${name} COMMAND bash ${script})
    set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} TIMEOUT ${seconds}
                         SKIP_RETURN_CODE 77 ENVIRONMENT
      "LANES_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};TEST_BIN=${CMAKE_CURRENT_BINARY_DIR}")
  endforeach()
endforeach()
