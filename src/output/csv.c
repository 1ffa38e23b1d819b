/* Parts of the JSON document as tables for spreadsheets, so the two never disagree. */
#include "output/output.h"

#include <string.h>

const char *const csv_tables[] = {"runs",
                                  "histogram",
                                  "correlator",
                                  "reweighted",
                                  "reweighted_coupling",
                                  "annealing",
                                  "history",
                                  "autocorrelation",
                                  "weight_histogram",
                                  "replicas",
                                  "curves",
                                  "area_law",
                                  "susceptibility_peaks",
                                  "binder_crossings",
                                  "critical_beta",
                                  "overlap_histogram",
                                  "disorder",
                                  "disorder_crossings",
                                  NULL};

/* "observables.energy.error" becomes "energy_error". Returns a new string. */
static char *heading_of(const char *prefix, const char *key) {
  if (strcmp(key, "value") == 0 || strcmp(key, "observables") == 0 ||
      (strcmp(key, "model") == 0 && !*prefix))
    return text_of("%s", prefix);
  return text_of("%s%s%s", prefix, *prefix ? "_" : "",
                 !*prefix && strcmp(key, "name") == 0 ? "model" : key);
}

static json_t *joined(const json_t *texts) {
  char all[8192] = "";
  for (size_t i = 0; i < json_array_size(texts); i++)
    append(all, sizeof all, "%s%s", i ? " | " : "", json_string_value(json_array_get(texts, i)));
  return json_string_nocheck(all);
}

/* Lists are left out, unless they hold text; with an `index` from 0 they are all that counts, at
 * that place. */
// NOLINTNEXTLINE(misc-no-recursion): the document is our own, and shallow
static void flatten(const char *name, json_t *value, int index, json_t *row) {
  const char *key = NULL;
  json_t *member = NULL;
  if (json_is_object(value)) {
    json_object_foreach (value, key, member) {
      char *longer = heading_of(name, key);
      /* The one list that does not run along the rows */
      if (!json_is_array(member) || strcmp(key, "axes") != 0)
        flatten(longer, member, index, row);
      free(longer);
    }
  } else if (json_is_array(value) && index >= 0) {
    flatten(name, json_array_get(value, index), -1, row);
  } else if (json_is_string(json_array_get(value, 0))) {
    json_object_set_new(row, name, joined(value));
  } else if (value && !json_is_array(value) && !json_is_null(value) && index < 0) {
    json_object_set(row, name, value);
  }
}

/* `part` is a list of objects, or an object of lists. Each row starts with `label`. */
static void add_rows(json_t *label, json_t *part, json_t *rows) {
  for (int index = 0; part; index++) {
    json_t *row = json_object();
    flatten("", label, -1, row);
    const size_t before = json_object_size(row);
    flatten("", part, index, row);
    part = json_object_size(row) > before ? part : NULL;
    if (part)
      json_array_append(rows, row);
    json_decref(row);
  }
}

static json_t *rows_of(const json_t *document, const char *table) {
  json_t *rows = json_array(), *combined = json_object_get(document, "combined");
  json_t *list = json_object_get(document, table);
  list = list ? list : json_object_get(json_object_get(document, "fits"), table);
  if (list || strcmp(table, "replicas") == 0 || strcmp(table, "disorder") == 0) {
    add_rows(NULL, list ? list : json_object_get(combined, table), rows);
    return rows;
  }
  const bool curves = strcmp(table, "curves") == 0;
  list = curves ? json_object_get(combined, table) : json_object_get(document, "runs");
  for (size_t i = 0; i < json_array_size(list); i++) {
    const json_t *owner = json_array_get(list, i);
    json_t *label = json_pack("{s:O?}", curves ? "model" : "path",
                              json_object_get(owner, curves ? "model" : "path"));
    json_t *part = json_object_get(owner, curves ? "points" : table);
    add_rows(label, strcmp(table, "annealing") == 0 ? json_object_get(part, "curve") : part, rows);
    json_decref(label);
  }
  return rows;
}

/* Quoted, and with an apostrophe before what a spreadsheet would take for a formula. */
static void print_text(FILE *out, const char *text) {
  const char first = text[strspn(text, " ")];
  fputs(first && strchr("=+-@\t\r\n", first) ? "\"'" : "\"", out);
  for (; *text; text++)
    fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
  fputc('"', out);
}

void print_csv(FILE *out, const json_t *document, const char *table) {
  json_t *rows = rows_of(document, table), *columns = json_object(), *unused = NULL;
  for (size_t i = 0; i < json_array_size(rows); i++)
    json_object_update_missing(columns, json_array_get(rows, i));
  for (size_t line = 0; json_array_size(rows) > 0 && line <= json_array_size(rows); line++) {
    const char *name = NULL, *separator = "";
    json_object_foreach (columns, name, unused) {
      const json_t *cell = line ? json_object_get(json_array_get(rows, line - 1), name) : NULL;
      fputs(separator, out);
      separator = ",";
      if (line == 0 || json_is_string(cell))
        print_text(out, line ? json_string_value(cell) : name);
      else if (cell)
        json_dumpf(cell, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(17));
    }
    fputc('\n', out);
  }
  if (json_array_size(rows) == 0)
    fprintf(stderr, "note: these runs and options give nothing for the table %s\n", table);
  json_decref(columns);
  json_decref(rows);
}
