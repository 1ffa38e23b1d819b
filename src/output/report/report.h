/* `analyze --report` and `--plots`. */
#ifndef LANES_OUTPUT_REPORT_REPORT_H
#define LANES_OUTPUT_REPORT_REPORT_H

#include "output/output.h"

bool report_write(const Analysis *analysis, LanesError *error);

#endif
