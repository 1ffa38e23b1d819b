/* The values of a model's keys that are more than one number, from text and back. Messages say what
 * is wrong with the value; the caller adds where. */
#ifndef LANES_JOB_MODEL_VALUES_H
#define LANES_JOB_MODEL_VALUES_H

#include "model/model.h"

/* "64x16" */
bool shape_parse(const char *text, Lattice *lattice, LanesError *error);

/* The rest are lists, as YAML writes them on one line. The model's lattice must be known. */
bool site_values_parse(const char *text, SiteValues *values, LanesError *error);
bool order_parse(const char *text, Model *model, LanesError *error);
/* Adds them to a term. */
bool clusters_parse(const char *text, int term, Model *model, LanesError *error);

void site_values_format(const SiteValues *values, char *text, size_t size);
void order_format(const Model *model, char *text, size_t size);
void clusters_format(const Model *model, int term, char *text, size_t size);

#endif
