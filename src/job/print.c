/* A job as YAML. */
#include "base/base.h"
#include "job/keys.h"
#include "job/paths.h"

#include <string.h>
#include <yaml.h>

enum { YAML_BYTES = 8 * KEY_TEXT_BYTES };

static int add_text(yaml_document_t *document, const char *text, size_t length, bool quoted) {
  return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, (int)length,
                                  quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                         : YAML_PLAIN_SCALAR_STYLE);
}

/* YAML 1.1, and so PyYAML, takes 1e-05 for a word: a number with an exponent needs a point. */
static char *spelt_for_yaml(const JobKey *key, const char *text, bool for_users) {
  const char *exponent = strchr(text, 'e');
  if (key_is_number(key) && exponent && exponent[1] && !strchr(text, '.'))
    return text_of("%.*s.0%s", (int)(exponent - text), text, exponent);
  return for_users ? path_escape(text) : text_of("%s", text);
}

/* From text such as [[a, b], [c]]. 0 on failure. */
static int add_list(yaml_document_t *document, const char *text) {
  enum { DEEPEST = 4 };
  int lists[DEEPEST] = {0}, depth = 0;
  for (size_t length = 0; *(text += strspn(text, ", ")); text += length) {
    length = strchr("[]", *text) ? 1 : strcspn(text, ",]");
    if (*text == ']') {
      depth = MAX(depth - 1, 0);
      continue;
    }
    const int node = *text == '['
                         ? yaml_document_add_sequence(document, NULL, YAML_FLOW_SEQUENCE_STYLE)
                         : add_text(document, text, length, false);
    if (!node)
      return 0;
    if (depth > 0)
      yaml_document_append_sequence_item(document, lists[depth - 1], node);
    if (*text == '[')
      lists[depth++] = node;
  }
  return lists[0];
}

/* The mappings that are open, from the top down to that of the last key. */
typedef struct {
  int mappings[4];
  KeyName last;
} Nesting;

static void add_pair(yaml_document_t *document, Nesting *nesting, KeyName name, int value) {
  const char *part = name.text;
  int *mapping = nesting->mappings;
  for (const char *dot = NULL; (dot = strchr(part, '.')); part = dot + 1, mapping++) {
    if (strncmp(nesting->last.text, name.text, dot + 1 - name.text) == 0)
      continue;
    mapping[1] = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    yaml_document_append_mapping_pair(document, *mapping,
                                      add_text(document, part, dot - part, false), mapping[1]);
  }
  yaml_document_append_mapping_pair(document, *mapping,
                                    add_text(document, part, strlen(part), false), value);
  nesting->last = name;
}

static bool add_keys(yaml_document_t *document, const Job *job, bool for_users) {
  Nesting nesting = {{yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE)}, {""}};
  for (const JobKey *key = job_keys; key < job_keys + job_key_count; key++) {
    if (!key_applies(key, job))
      continue;
    char text[KEY_TEXT_BYTES];
    key_format(key, job, text);
    if (key_in_job(key, job).fallback && !key->has_auto && strcmp(text, "none") == 0)
      continue;
    char *spelt = spelt_for_yaml(key, text, for_users);
    const int value = key_takes_list(key)
                          ? add_list(document, spelt)
                          : add_text(document, spelt, strlen(spelt),
                                     key->kind == KEY_PATH ||
                                         (key->kind == KEY_COUPLINGS && *job->model.disorder.path));
    free(spelt);
    if (!value)
      return false;
    add_pair(document, &nesting, key_name(key, job), value);
  }
  return true;
}

static char *print(const Job *job, bool for_users) {
  yaml_document_t document;
  yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
  if (!add_keys(&document, job, for_users)) {
    yaml_document_delete(&document);
    return NULL;
  }
  char text[YAML_BYTES];
  size_t length = 0;
  yaml_emitter_t emitter;
  yaml_emitter_initialize(&emitter);
  yaml_emitter_set_output_string(&emitter, (unsigned char *)text, sizeof text, &length);
  yaml_emitter_set_unicode(&emitter, 1);
  yaml_emitter_set_width(&emitter, -1);
  yaml_emitter_dump(&emitter, &document); /* which releases the document */
  yaml_emitter_delete(&emitter);
  return text_of("%.*s", (int)length, text);
}

char *job_to_yaml(const Job *job) {
  return print(job, true);
}

char *job_to_stored(const Job *job) {
  return print(job, false);
}
