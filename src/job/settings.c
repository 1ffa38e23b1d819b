/* Reads events rather than a document, so a file is refused at its first wrong line, however deep
 * it nests after that. */
#include "job/settings.h"

#include "base/base.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <yaml.h>

void settings_complain(const Settings *settings, int line, LanesError *error, const char *format,
                       ...) {
  char cause[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  if (line > 0)
    lanes_set_error(error, LANES_BAD_INPUT, "%s:%d: %s", settings->file, line, cause);
  else
    lanes_set_error(error, LANES_BAD_INPUT, "%s: %s",
                    line == FROM_COMMAND_LINE ? "--set" : settings->file, cause);
}

static bool unknown(const Settings *settings, int line, const char *name, bool section,
                    LanesError *error) {
  const char *dot = strrchr(name, '.');
  if (dot && isdigit((unsigned char)dot[1]))
    return REFUSE(settings, line, error,
                  "a comma splits a number before '%s'; write 0.44 or 100_000", dot + 1);
  const int first = key_find_section(name);
  if (first >= 0)
    return REFUSE(settings, line, error, "%s is a section; it takes keys such as %s", name,
                  job_keys[first].name);
  char nearest[KEY_TEXT_BYTES];
  key_nearest(name, section, nearest);
  return REFUSE(settings, line, error, "unknown key '%.80s'; the nearest valid key is '%s'", name,
                nearest);
}

static bool store(Settings *settings, int line, const char *name, const char *text,
                  LanesError *error) {
  const int k = key_find(name);
  if (k < 0)
    return unknown(settings, line, name, false, error);
  Setting *setting = &settings->keys[k];
  if (line > 0 && setting->line > 0)
    return REFUSE(settings, line, error, "duplicate key %s; it is already set on line %d",
                  job_keys[k].name, setting->line);
  if (!*text)
    return REFUSE(settings, line, error, "%s has no value", job_keys[k].name);
  if (snprintf(setting->text, sizeof setting->text, "%s", text) >= KEY_TEXT_BYTES)
    return REFUSE(settings, line, error, "the value of %s is longer than %d bytes",
                  job_keys[k].name, KEY_TEXT_BYTES - 1);
  setting->line = line;
  return true;
}

bool settings_override(Settings *settings, const char *assignment, LanesError *error) {
  const char *equals = strchr(assignment, '=');
  if (!equals)
    return REFUSE(settings, FROM_COMMAND_LINE, error, "'%s' is not KEY=VALUE", assignment);
  char name[KEY_TEXT_BYTES];
  snprintf(name, sizeof name, "%.*s", (int)(equals - assignment), assignment);
  return store(settings, FROM_COMMAND_LINE, name, equals + 1, error);
}

typedef struct {
  Settings *settings;
  LanesError *error;
  const char *text;
  yaml_parser_t parser;
  yaml_event_t event;
  int line; /* of the event */
  int section_lines[KEY_MAX_COUNT];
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

static bool read_list(Reader *reader, int line, const char *name) {
  const int k = key_find(name);
  if (k >= 0 && !key_takes_list(&job_keys[k]))
    return REFUSE(reader->settings, line, reader->error, "%s takes one value, not a list", name);
  char text[2 * KEY_TEXT_BYTES] = "[";
  while (k >= 0) {
    if (!next_event(reader))
      return false;
    if (reader->event.type == YAML_SEQUENCE_END_EVENT)
      break;
    if (reader->event.type != YAML_SCALAR_EVENT)
      return REFUSE(reader->settings, reader->line, reader->error, "%s takes a plain list of names",
                    name);
    append(text, sizeof text, "%s%s", text[1] ? ", " : "", scalar(reader));
  }
  append(text, sizeof text, "]");
  return store(reader->settings, line, name, text, reader->error);
}

static bool open_section(Reader *reader, int line, const char *name) {
  if (key_find(name) >= 0)
    return REFUSE(reader->settings, line, reader->error, "%s takes a value, not more keys", name);
  const int first = key_find_section(name);
  if (first < 0)
    return unknown(reader->settings, line, name, !strchr(name, '.'), reader->error);
  if (reader->section_lines[first])
    return REFUSE(reader->settings, line, reader->error,
                  "duplicate key %s; that section is already on line %d", name,
                  reader->section_lines[first]);
  reader->section_lines[first] = line;
  return true;
}

/* Reads from just inside the top mapping to its end. Only known sections are entered. */
static bool read_keys(Reader *reader) {
  char section[KEY_TEXT_BYTES] = "";
  while (next_event(reader)) {
    if (reader->event.type == YAML_MAPPING_END_EVENT) {
      if (!*section)
        return true;
      *section = '\0';
      continue;
    }
    const int line = reader->line;
    if (reader->event.type != YAML_SCALAR_EVENT)
      return REFUSE(reader->settings, line, reader->error, "a key must be a plain name");
    char name[KEY_TEXT_BYTES] = "";
    append(name, sizeof name, "%s%s", section, scalar(reader));
    bool ok = next_event(reader);
    if (ok && reader->event.type == YAML_MAPPING_START_EVENT) {
      ok = open_section(reader, line, name);
      append(section, sizeof section, "%s.", name);
    } else if (ok && reader->event.type == YAML_SEQUENCE_START_EVENT) {
      ok = read_list(reader, line, name);
    } else if (ok && !*scalar(reader) && key_find_section(name) >= 0) {
      ok = open_section(reader, line, name); /* all its keys are commented out */
    } else if (ok) {
      ok = store(reader->settings, line, name, scalar(reader), reader->error);
    }
    if (!ok)
      return false;
  }
  return false;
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
    if (!read_keys(reader))
      return false;
  }
  return false;
}

bool settings_read_yaml(Settings *settings, const char *text, size_t length, LanesError *error) {
  Reader reader = {.settings = settings, .error = error, .text = text};
  yaml_parser_initialize(&reader.parser);
  yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);
  const bool ok = read_stream(&reader);
  yaml_event_delete(&reader.event);
  yaml_parser_delete(&reader.parser);
  return ok;
}
