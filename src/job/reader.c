/* A job file to settings. It reads events rather than a document, so a file is refused at its first
 * wrong line, however deep it nests after that. */
#include "base/base.h"
#include "job/settings.h"

#include <stdio.h>
#include <string.h>
#include <yaml.h>

enum { NOT_IN_SCAN = IN_GRID - 1 };

typedef struct {
  Settings *settings;
  LanesError *error;
  const char *text;
  yaml_parser_t parser;
  yaml_event_t event;
  int line; /* of the event */
  int section_lines[KEY_MAX_COUNT];
  int point;                     /* where in the scan, or NOT_IN_SCAN */
  int scan_lines[KEY_MAX_COUNT]; /* of the keys of the grid, or of this point */
} Reader;

static bool syntax_error(const Reader *reader) {
  const yaml_parser_t *parser = &reader->parser;
  int line = (int)parser->problem_mark.line + 1;
  const char *hint = "";
  if (parser->error == YAML_READER_ERROR) { /* which has an offset, but no line */
    for (size_t i = 0; i < parser->problem_offset; i++)
      line += reader->text[i] == '\n';
    hint = "; save the file as UTF-8 text";
  } else if (parser->buffer.pointer && *parser->buffer.pointer == '\t') {
    hint = "; indent with spaces, not tabs";
  }
  return REFUSE(reader->settings, line, reader->error, "not valid YAML: %s%s",
                parser->problem ? parser->problem : "out of memory", hint);
}

static bool next_event(Reader *reader) {
  yaml_event_delete(&reader->event);
  if (!yaml_parser_parse(&reader->parser, &reader->event))
    return syntax_error(reader);
  reader->line = (int)reader->event.start_mark.line + 1;
  return reader->event.type != YAML_ALIAS_EVENT ||
         REFUSE(reader->settings, reader->line, reader->error,
                "aliases (*name) are not supported; write the value out");
}

/* YAML's spellings of null give the empty string. */
static const char *scalar(const Reader *reader) {
  const char *text = (const char *)reader->event.data.scalar.value;
  const bool plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  return plain && (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0) ? "" : text;
}

#define COMPLAIN(reader, line, ...) REFUSE((reader)->settings, line, (reader)->error, __VA_ARGS__)

static bool is(const Reader *reader, yaml_event_type_t type) {
  return reader->event.type == type;
}

static bool keep(Reader *reader, int line, const char *name, const char *text) {
  if (reader->point == NOT_IN_SCAN)
    return settings_store(reader->settings, line, name, text, reader->error);
  return settings_add_to_scan(reader->settings, line, reader->point, name, text, reader->error);
}

/* A scalar, or the list that some keys take. */
static bool read_value(Reader *reader, int line, const JobKey *key) {
  if (is(reader, YAML_SCALAR_EVENT))
    return keep(reader, line, key->name, scalar(reader));
  if (!key_takes_list(key) || !is(reader, YAML_SEQUENCE_START_EVENT))
    return COMPLAIN(reader, line, "%s takes one value, not a list", key->name);
  char text[2 * KEY_TEXT_BYTES] = "[";
  while (next_event(reader)) {
    if (is(reader, YAML_SEQUENCE_END_EVENT) || strlen(text) > KEY_TEXT_BYTES) {
      append(text, sizeof text, "]");
      return keep(reader, line, key->name, text);
    }
    if (!is(reader, YAML_SCALAR_EVENT) || strpbrk(scalar(reader), ",[]"))
      return COMPLAIN(reader, reader->line,
                      "%s takes a plain list of names, with no commas or brackets in them",
                      key->name);
    append(text, sizeof text, "%s%s", text[1] ? ", " : "", scalar(reader));
  }
  return false;
}

static bool read_grid_values(Reader *reader, int line, const JobKey *key) {
  for (int count = 0; next_event(reader); count++) {
    if (is(reader, YAML_SEQUENCE_END_EVENT))
      return count > 0 || COMPLAIN(reader, line, "the scan over %s has no values", key->name);
    if (!read_value(reader, reader->line, key))
      return false;
  }
  return false;
}

static bool read_setting(Reader *reader, int line, const char *name) {
  const int k = settings_find_key(reader->settings, line, name, false, reader->error);
  if (k < 0)
    return false;
  if (reader->point != NOT_IN_SCAN && reader->scan_lines[k])
    return COMPLAIN(reader, line, "duplicate key %s; it is already in the scan on line %d",
                    job_keys[k].name, reader->scan_lines[k]);
  reader->scan_lines[k] = line;
  return (reader->point == IN_GRID && is(reader, YAML_SEQUENCE_START_EVENT)
              ? read_grid_values
              : read_value)(reader, line, &job_keys[k]);
}

static bool open_section(Reader *reader, int line, const char *name) {
  if (key_find(name) >= 0)
    return COMPLAIN(reader, line, "%s takes a value, not more keys", name);
  const int first = key_find_section(name);
  if (first < 0)
    return settings_find_key(reader->settings, line, name, !strchr(name, '.'), reader->error) >= 0;
  if (reader->point != NOT_IN_SCAN)
    return true;
  if (reader->section_lines[first])
    return COMPLAIN(reader, line, "duplicate key %s; that section is already on line %d", name,
                    reader->section_lines[first]);
  reader->section_lines[first] = line;
  return true;
}

typedef enum { AT_ERROR, AT_END, AT_SCAN } Halt;

/* Reads from inside a mapping to its end, or to the key `scan`. Only known sections are entered. */
static Halt read_keys(Reader *reader) {
  char section[KEY_NAME_BYTES] = "";
  memset(reader->scan_lines, 0, sizeof reader->scan_lines);
  while (next_event(reader)) {
    if (is(reader, YAML_MAPPING_END_EVENT)) {
      if (!*section)
        return AT_END;
      *section = '\0';
      continue;
    }
    const int line = reader->line;
    char name[KEY_NAME_BYTES] = "";
    bool ok = is(reader, YAML_SCALAR_EVENT) || COMPLAIN(reader, line, "a key must be a plain name");
    append(name, sizeof name, "%s%s", section, ok ? scalar(reader) : "");
    if (reader->point == NOT_IN_SCAN && strcasecmp(name, "scan") == 0)
      return AT_SCAN;
    ok = ok && next_event(reader);
    if (ok && is(reader, YAML_MAPPING_START_EVENT)) {
      ok = open_section(reader, line, name);
      append(section, sizeof section, "%s.", name);
    } else if (ok && is(reader, YAML_SCALAR_EVENT) && !*scalar(reader) &&
               key_find_section(name) >= 0) {
      ok = open_section(reader, line, name); /* all its keys are commented out */
    } else if (ok) {
      ok = read_setting(reader, line, name);
    }
    if (!ok)
      break;
  }
  return AT_ERROR;
}

static bool read_points(Reader *reader) {
  for (reader->point = 0; next_event(reader); reader->point++) {
    const int before = reader->settings->scan_count, line = reader->line;
    if (is(reader, YAML_SEQUENCE_END_EVENT) && reader->point > 0)
      return true;
    if (is(reader, YAML_MAPPING_START_EVENT) && read_keys(reader) != AT_END)
      return false;
    if (reader->settings->scan_count == before)
      return COMPLAIN(reader, line, "each point of a scan needs keys, as in {model.L: 8}");
  }
  return false;
}

static bool read_scan(Reader *reader) {
  Settings *settings = reader->settings;
  if (settings->scan_line)
    return COMPLAIN(reader, reader->line, "duplicate key scan; it is already on line %d",
                    settings->scan_line);
  settings->scan_line = reader->line;
  reader->point = IN_GRID;
  bool ok = next_event(reader);
  if (ok && is(reader, YAML_SCALAR_EVENT))
    ok =
        !*scalar(reader) || strcasecmp(scalar(reader), "none") == 0 ||
        COMPLAIN(reader, reader->line, "scan takes keys with lists of values, or a list of points");
  else if (ok)
    ok = is(reader, YAML_MAPPING_START_EVENT) ? read_keys(reader) == AT_END : read_points(reader);
  reader->point = NOT_IN_SCAN;
  return ok;
}

static bool read_job(Reader *reader) {
  Halt halt = read_keys(reader);
  while (halt == AT_SCAN)
    halt = read_scan(reader) ? read_keys(reader) : AT_ERROR;
  return halt == AT_END;
}

static bool read_stream(Reader *reader) {
  bool has_job = false;
  while (next_event(reader)) {
    const yaml_event_type_t type = reader->event.type;
    if (type == YAML_STREAM_END_EVENT)
      return true;
    if (type == YAML_SEQUENCE_START_EVENT || (type == YAML_SCALAR_EVENT && *scalar(reader)))
      return REFUSE(reader->settings, reader->line, reader->error,
                    "a job is made of 'key: value' lines, and starts with 'model:'");
    if (type != YAML_MAPPING_START_EVENT)
      continue;
    if (has_job)
      return REFUSE(reader->settings, reader->line, reader->error,
                    "a second YAML document starts here; a file holds one job");
    has_job = true;
    if (!read_job(reader))
      return false;
  }
  return false;
}

bool settings_read_yaml(Settings *settings, const char *text, size_t length, LanesError *error) {
  Reader reader = {.settings = settings, .error = error, .text = text, .point = NOT_IN_SCAN};
  yaml_parser_initialize(&reader.parser);
  yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);
  const bool ok = read_stream(&reader);
  yaml_event_delete(&reader.event);
  yaml_parser_delete(&reader.parser);
  return ok;
}
