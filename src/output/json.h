/* Parts of `analyze --json`. A number that is not defined is null. */
#ifndef LANES_OUTPUT_JSON_H
#define LANES_OUTPUT_JSON_H

#include "analysis/results.h"

#include <jansson.h>

json_t *json_number(double value);
json_t *json_estimate(Estimate e);
/* In one that is not UTF-8, each byte beyond ASCII becomes a question mark. */
json_t *json_path(const char *path);
json_t *json_model(const Model *model);
json_t *json_run(const Results *results);

#endif
