/* Parts of `analyze --json`. A number that is not defined is null. */
#ifndef LANES_OUTPUT_JSON_H
#define LANES_OUTPUT_JSON_H

#include "analysis/disorder_averages.h"

#include <jansson.h>

json_t *json_number(double value);
json_t *json_estimate(Estimate e);
/* In one that is not UTF-8, each byte beyond ASCII becomes a question mark. */
json_t *json_path(const char *path);
/* The object of that name in `object`, which gains it if need be. Borrowed. */
json_t *json_member(json_t *object, const char *name);
/* The object under `owner` that holds one of the run's quantities. Borrowed. */
json_t *json_home_of(json_t *owner, const Results *results, int quantity);
json_t *json_model(const Model *model);
json_t *json_run(const Results *results);

/* The overlaps and the lowest state of a graph's run. */
void json_add_glass(json_t *run, const Results *results);
json_t *json_disorder_averages(const DisorderAverages *averages);
json_t *json_disorder_crossings(const DisorderAverages *averages);

#endif
