/* `analyze --report` and `--plots`. */
#ifndef LANES_REPORT_REPORT_H
#define LANES_REPORT_REPORT_H

#include "analysis/output.h"

bool report_write(const Analysis *analysis, LanesError *error);

#endif
