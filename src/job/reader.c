/* A job file to settings. */
#include "base/base.h"
#include "job/document.h"
#include "job/grid.h"
#include "job/suggest.h"

#include <ctype.h>
#include <string.h>

enum { NOT_IN_SCAN = IN_GRID - 1 };

typedef struct {
  Settings *settings;
  LanesError *error;
  yaml_document_t document;
  int section_lines[KEY_MAX_COUNT];
  int point;                     /* where in the scan, or NOT_IN_SCAN */
  int scan_lines[KEY_MAX_COUNT]; /* of the keys of the grid, or of this point */
} Reader;

#define COMPLAIN(reader, line, ...) REFUSE((reader)->settings, line, (reader)->error, __VA_ARGS__)

static const yaml_node_t *node_at(Reader *reader, int number) {
  return yaml_document_get_node(&reader->document, number);
}

static int item_count(const yaml_node_t *list) {
  return (int)(list->data.sequence.items.top - list->data.sequence.items.start);
}

static const yaml_node_t *item_at(Reader *reader, const yaml_node_t *list, int k) {
  return node_at(reader, list->data.sequence.items.start[k]);
}

static bool pairs_of(Reader *reader, const yaml_node_t *mapping, Pairs *pairs) {
  return document_pairs(reader->settings, &reader->document, mapping, pairs, reader->error);
}

static Comma comma_between(const yaml_node_t *a, const yaml_node_t *b) {
  const bool plain = node_text(a) && a->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                     node_text(b) && b->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  if (plain && a->end_mark.index + 1 == b->start_mark.index)
    return COMMA_TIGHT;
  return a->end_mark.line == b->start_mark.line ? COMMA_SPACED : COMMA_NONE;
}

/* As in [0,5, 1], which may be two values or three. Nothing else would show the slip. */
static bool mixes_commas(Reader *reader, const yaml_node_t *list) {
  bool has_tight = false, has_spaced = false;
  for (int k = 1; k < item_count(list); k++) {
    const yaml_node_t *left = item_at(reader, list, k - 1), *right = item_at(reader, list, k);
    const Comma comma = comma_between(left, right);
    has_tight |= comma == COMMA_TIGHT && isdigit((unsigned char)*node_text(right)) &&
                 !strpbrk(node_text(left), "./") && !strpbrk(node_text(right), "./");
    has_spaced |= comma == COMMA_SPACED;
  }
  return has_tight && has_spaced;
}

enum { DEEPEST_LIST = 4, LIST_BYTES = 2 * KEY_TEXT_BYTES };

/* On one line. It stops once the text is too long for any key. */
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static bool append_list(Reader *reader, const JobKey *key, const yaml_node_t *list, int depth,
                        char *text) {
  if (key->kind == KEY_VALUES && mixes_commas(reader, list))
    return COMPLAIN(reader, node_line(list),
                    "%s: a comma may be part of a number. Write decimals with a point, and put a "
                    "space after each comma, as in [0, 0.5, 1]",
                    key->name);
  append(text, LIST_BYTES, "[");
  for (int k = 0; k < item_count(list) && strlen(text) <= KEY_TEXT_BYTES; k++) {
    const yaml_node_t *item = item_at(reader, list, k);
    append(text, LIST_BYTES, "%s", k ? ", " : "");
    if (item->type == YAML_SEQUENCE_NODE && depth > 1) {
      if (!append_list(reader, key, item, depth - 1, text))
        return false;
    } else if (node_text(item) && !strpbrk(node_text(item), ",[]")) {
      append(text, LIST_BYTES, "%s", node_text(item));
    } else {
      return COMPLAIN(reader, node_line(item), "%s takes %s, with no commas or brackets in them",
                      key->name,
                      key_takes_nested_list(key) ? "lists of numbers"
                      : key_is_in(key, "model")  ? "a plain list of numbers"
                                                 : "a plain list of names");
    }
  }
  append(text, LIST_BYTES, "]");
  return true;
}

/* A scalar, or the list that some keys take. Release with free(); NULL on failure. */
static char *value_text(Reader *reader, int line, const JobKey *key, const yaml_node_t *value) {
  if (node_text(value))
    return text_of("%s", node_text(value));
  if (!(key_takes_list(key) || key->kind == KEY_SHAPE) || value->type != YAML_SEQUENCE_NODE) {
    settings_complain(reader->settings, line, reader->error, "%s takes one value, not a list%s",
                      key->name,
                      reader->point == IN_GRID || key->change == CHANGE_FREELY ? "" : SCAN_ADVICE);
    return NULL;
  }
  char text[LIST_BYTES] = "";
  return append_list(reader, key, value, key_takes_nested_list(key) ? DEEPEST_LIST : 1, text)
             ? text_of("%s", text)
             : NULL;
}

static bool read_value(Reader *reader, int line, const JobKey *key, const yaml_node_t *value) {
  char *text = value_text(reader, line, key, value);
  const bool ok = text && (reader->point == NOT_IN_SCAN
                               ? settings_store(reader->settings, line, key, text, reader->error)
                           : reader->point == IN_GRID
                               ? grid_add_text(reader->settings, line, key, text, reader->error)
                               : settings_add_to_scan(reader->settings, line, reader->point, key,
                                                      text, reader->error));
  free(text);
  return ok;
}

static bool read_grid_list(Reader *reader, int line, const JobKey *key, const yaml_node_t *list) {
  const int count = item_count(list);
  GridItem *items = NEW(GridItem, count);
  bool ok = true;
  for (int k = 0; ok && k < count; k++) {
    const yaml_node_t *item = item_at(reader, list, k);
    items[k] = (GridItem){value_text(reader, node_line(item), key, item), node_line(item),
                          k ? comma_between(item_at(reader, list, k - 1), item) : COMMA_NONE};
    ok = items[k].text != NULL;
  }
  ok = ok && grid_add_items(reader->settings, line, key, items, count, reader->error);
  for (int k = 0; k < count; k++)
    free(items[k].text);
  free(items);
  return ok;
}

static bool read_setting(Reader *reader, int line, const char *name, const yaml_node_t *value) {
  const bool has_keys = value->type == YAML_MAPPING_NODE;
  const JobKey *key = settings_find_key(reader->settings, line, name,
                                        has_keys && !strchr(name, '.'), reader->error);
  if (!key)
    return false;
  if (has_keys)
    return COMPLAIN(reader, line, "%s takes a value, not more keys", name);
  int *scan_line = &reader->scan_lines[key->slot];
  if (reader->point != NOT_IN_SCAN && *scan_line)
    return COMPLAIN(reader, line, "duplicate key %s; the scan already sets %s on line %d",
                    key->name, key->stands_for ? key->stands_for : key->name, *scan_line);
  *scan_line = line;
  return (reader->point == IN_GRID && value->type == YAML_SEQUENCE_NODE
              ? read_grid_list
              : read_value)(reader, line, key, value);
}

/* Whether it is TERMS_KEY, or one term under that. */
static bool holds_more_keys(const char *name) {
  const size_t length = strlen(TERMS_KEY);
  return strncasecmp(name, TERMS_KEY, length) == 0 &&
         (!name[length] || (name[length] == '.' && !strchr(name + length + 1, '.')));
}

static bool read_keys(Reader *reader, const char *prefix, const yaml_node_t *mapping);

// NOLINTNEXTLINE(misc-no-recursion): only terms nest, and by two levels
static bool read_named(Reader *reader, int line, const char *name, const yaml_node_t *value) {
  const bool has_keys = value->type == YAML_MAPPING_NODE &&
                        value->data.mapping.pairs.top > value->data.mapping.pairs.start;
  return has_keys && holds_more_keys(name) ? read_keys(reader, name, value)
                                           : read_setting(reader, line, name, value);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool read_keys(Reader *reader, const char *prefix, const yaml_node_t *mapping) {
  Pairs pairs;
  bool ok = pairs_of(reader, mapping, &pairs);
  for (int k = 0; ok && k < pairs.count; k++) {
    const yaml_node_t *key = node_at(reader, pairs.of[k].key);
    char name[KEY_NAME_BYTES] = "";
    append(name, sizeof name, "%s.%s", prefix, node_text(key));
    ok = read_named(reader, node_line(key), name, node_at(reader, pairs.of[k].value));
  }
  return ok;
}

static bool read_section(Reader *reader, int line, const char *section, const yaml_node_t *value) {
  int *first_line = &reader->section_lines[key_find_section(section)];
  if (reader->point == NOT_IN_SCAN && *first_line)
    return COMPLAIN(reader, line, "duplicate key %s; that section is already on line %d", section,
                    *first_line);
  if (reader->point == NOT_IN_SCAN)
    *first_line = line;
  return node_text(value) /* all its keys are commented out */ || read_keys(reader, section, value);
}

/* At the top of the job, of its grid, or of a point. */
static bool read_pair(Reader *reader, yaml_node_pair_t pair) {
  const yaml_node_t *key = node_at(reader, pair.key), *value = node_at(reader, pair.value);
  const bool is_section =
      key_find_section(node_text(key)) >= 0 &&
      (value->type == YAML_MAPPING_NODE || (node_text(value) && !*node_text(value)));
  return (is_section ? read_section : read_named)(reader, node_line(key), node_text(key), value);
}

static bool read_scanned_keys(Reader *reader, const yaml_node_t *mapping, int point) {
  Pairs pairs;
  bool ok = pairs_of(reader, mapping, &pairs);
  memset(reader->scan_lines, 0, sizeof reader->scan_lines);
  reader->point = point;
  for (int k = 0; ok && k < pairs.count; k++)
    ok = read_pair(reader, pairs.of[k]);
  reader->point = NOT_IN_SCAN;
  return ok;
}

static bool read_points(Reader *reader, const yaml_node_t *list) {
  for (int point = 0; point < MAX(item_count(list), 1); point++) {
    const yaml_node_t *keys = item_count(list) ? item_at(reader, list, point) : list;
    const int before = reader->settings->scan_count;
    if (keys->type == YAML_MAPPING_NODE && !read_scanned_keys(reader, keys, point))
      return false;
    if (reader->settings->scan_count == before)
      return COMPLAIN(reader, node_line(keys),
                      "each point of a scan needs keys, as in {model.L: 8}");
  }
  return true;
}

static bool read_scan(Reader *reader, int line, const yaml_node_t *value) {
  if (reader->settings->scan_line)
    return COMPLAIN(reader, line, "duplicate key scan; it is already on line %d",
                    reader->settings->scan_line);
  reader->settings->scan_line = line;
  if (node_text(value))
    return !*node_text(value) || strcasecmp(node_text(value), "none") == 0 ||
           COMPLAIN(reader, node_line(value),
                    "scan takes keys with lists of values, or a list of points");
  return value->type == YAML_MAPPING_NODE ? read_scanned_keys(reader, value, IN_GRID)
                                          : read_points(reader, value);
}

/* As in `defaults: &common {...}`. A name that is like one of ours is more likely a slip. */
static bool only_defines_aliases(Reader *reader, yaml_node_pair_t pair) {
  const char *name = node_text(node_at(reader, pair.key));
  return !suggest_resembles_a_name(name) && document_defines_aliases(&reader->document, pair);
}

static bool read_job(Reader *reader, const yaml_node_t *root) {
  if (root->type != YAML_MAPPING_NODE)
    return COMPLAIN(reader, node_line(root),
                    "a job is made of 'key: value' lines, and starts with 'model:'");
  Pairs pairs;
  bool ok = pairs_of(reader, root, &pairs);
  for (int k = 0; ok && k < pairs.count; k++) {
    const yaml_node_t *key = node_at(reader, pairs.of[k].key);
    ok = strcasecmp(node_text(key), "scan") == 0
             ? read_scan(reader, node_line(key), node_at(reader, pairs.of[k].value))
             : only_defines_aliases(reader, pairs.of[k]) || read_pair(reader, pairs.of[k]);
  }
  return ok;
}

bool settings_read_yaml(Settings *settings, const char *text, size_t length, LanesError *error) {
  Reader reader = {.settings = settings, .error = error, .point = NOT_IN_SCAN};
  if (!document_load(settings, text, length, &reader.document, error))
    return false;
  const yaml_node_t *root = yaml_document_get_root_node(&reader.document);
  const bool ok = !root || read_job(&reader, root);
  yaml_document_delete(&reader.document);
  return ok;
}
