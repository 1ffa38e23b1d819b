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

static int add_value(yaml_document_t *document, const JobKey *key, char *text) {
  if (!key_takes_list(key))
    return add_text(document, text, strlen(text), key->kind == KEY_PATH);
  const int list = yaml_document_add_sequence(document, NULL, YAML_FLOW_SEQUENCE_STYLE);
  for (const char *item = NULL; (item = key_next_item(&text));) {
    const int value = add_text(document, item, strlen(item), false);
    if (!value)
      return 0;
    yaml_document_append_sequence_item(document, list, value);
  }
  return list;
}

static bool add_keys(yaml_document_t *document, const Job *job, bool for_users) {
  const int top = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
  const char *previous = "";
  int section = top;
  for (const JobKey *key = job_keys; key < job_keys + job_key_count; key++) {
    char text[KEY_TEXT_BYTES];
    key_format(key, job, text);
    if (!key_applies(key, job) || (key->fallback && strcmp(text, "none") == 0))
      continue;
    const char *dot = strchr(key->name, '.'), *leaf = dot ? dot + 1 : key->name;
    if (dot && strncmp(previous, key->name, leaf - key->name) != 0) {
      section = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
      yaml_document_append_mapping_pair(
          document, top, add_text(document, key->name, dot - key->name, false), section);
    }
    previous = key->name;
    char *spelt = spelt_for_yaml(key, text, for_users);
    const int value = add_value(document, key, spelt);
    free(spelt);
    if (!value)
      return false;
    yaml_document_append_mapping_pair(document, dot ? section : top,
                                      add_text(document, leaf, strlen(leaf), false), value);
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
