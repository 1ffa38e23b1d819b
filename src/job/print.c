/* A job as YAML. */
#include "base/base.h"
#include "job/keys.h"

#include <string.h>
#include <yaml.h>

enum { YAML_BYTES = 16 * KEY_TEXT_BYTES };

static int add_text(yaml_document_t *document, const char *text, size_t length, bool quoted) {
  return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, (int)length,
                                  quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                         : YAML_PLAIN_SCALAR_STYLE);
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

static bool add_keys(yaml_document_t *document, const Job *job) {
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
    const int value = add_value(document, key, text);
    if (!value)
      return false;
    yaml_document_append_mapping_pair(document, dot ? section : top,
                                      add_text(document, leaf, strlen(leaf), false), value);
  }
  return true;
}

char *job_to_yaml(const Job *job) {
  yaml_document_t document;
  yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
  if (!add_keys(&document, job)) {
    yaml_document_delete(&document);
    return NULL;
  }
  char *text = NEW(char, YAML_BYTES);
  size_t length = 0;
  yaml_emitter_t emitter;
  yaml_emitter_initialize(&emitter);
  yaml_emitter_set_output_string(&emitter, (unsigned char *)text, YAML_BYTES - 1, &length);
  yaml_emitter_set_unicode(&emitter, 1);
  yaml_emitter_set_width(&emitter, -1);
  yaml_emitter_dump(&emitter, &document); /* which releases the document */
  yaml_emitter_delete(&emitter);
  return text;
}
