/* A job file as YAML documents, with bounds on what its aliases may cost. */
#ifndef LANES_JOB_DOCUMENT_H
#define LANES_JOB_DOCUMENT_H

#include "job/settings.h"

#include <yaml.h>

/* The document that is not empty, or else one with no root. After success, release it with
 * yaml_document_delete. */
bool document_load(const Settings *settings, const char *text, size_t length,
                   yaml_document_t *document, LanesError *error);

static inline int node_line(const yaml_node_t *node) {
  return (int)node->start_mark.line + 1;
}

/* NULL if it is no scalar. YAML's spellings of null give the empty string. */
const char *node_text(const yaml_node_t *node);

enum { MAPPING_MAX_KEYS = 256 };

typedef struct {
  int count;
  yaml_node_pair_t of[MAPPING_MAX_KEYS];
} Pairs;

/* A mapping's own keys, then those that its merge keys (<<) add. Every key is a scalar. */
bool document_pairs(const Settings *settings, yaml_document_t *document, const yaml_node_t *mapping,
                    Pairs *pairs, LanesError *error);

/* Whether the pair's value is written there and an alias uses it, or each of its values. */
bool document_defines_aliases(yaml_document_t *document, yaml_node_pair_t pair);

#endif
