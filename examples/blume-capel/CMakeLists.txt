# cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_LANES_IS && cmake --build build && build/blume_capel
cmake_minimum_required(VERSION 3.18)
project(blume_capel LANGUAGES C)
find_package(lanes 1 REQUIRED)
add_executable(blume_capel blume_capel.c)
target_link_libraries(blume_capel PRIVATE lanes::lanes m)
