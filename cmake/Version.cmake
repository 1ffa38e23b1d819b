# Run at every build. Rewrites OUTPUT only when the version, the commit or the compiler has changed.
execute_process(COMMAND git --git-dir=.git describe --always --dirty --abbrev=12
                WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE COMMIT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT COMMIT AND EXISTS ${SOURCE}/COMMIT) # a source archive
  file(STRINGS ${SOURCE}/COMMIT COMMIT)
elseif(NOT COMMIT)
  set(COMMIT unknown)
endif()
file(CONFIGURE OUTPUT COMMIT CONTENT "${COMMIT}\n")
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "base/version.h"

const char lanes_version[] = "${VERSION}", lanes_commit[] = "${COMMIT}",
           lanes_compiler[] = "${COMPILER}";
]])
