/* Which build this is. CMake writes the definitions. */
#ifndef LANES_BASE_VERSION_H
#define LANES_BASE_VERSION_H

extern const char lanes_version[], lanes_commit[], lanes_compiler[];

#endif
