#include "job/suggest.h"

#include "base/base.h"
#include "job/keys.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* What papers and other programs call our keys. */
static const char *const synonyms[][2] = {
    {"model.temperature", " t temp kt "},
    {"model.states", " q colours colors "},
    {"model.L", " size side length lattice_size "},
    {"model.dimensions", " d dim dims ndim "},
    {"model.boundary", " bc boundaries "},
    {"model.field", " h "},
    {"model.lambda", " lam "},
    {"model.m2", " mass mass_squared "},
    {"sampler.name", " method algorithm net "},
    {"train.learning_rate", " lr "},
    {"train.steps", " epochs iterations "},
    {"train.target_ess", " ess "},
    {"sample.count", " samples n_samples num_samples measurements "},
    {"sample.thermalization", " burn_in burnin equilibration "},
    {"output", " out outdir folder directory dir "},
};

/* From the best likeness to none. */
enum { SAME, SYNONYM, MISSPELT, LONGER_OR_SHORTER = MISSPELT + 2, UNLIKE };

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Letters added, dropped, replaced, or swapped with the next. Names are below KEY_NAME_BYTES. */
static int edit_distance(const char *a, const char *b) {
  const int rows = (int)strlen(a), columns = (int)strlen(b);
  int cost[3][KEY_NAME_BYTES] = {{0}};
  for (int i = 0; i <= rows; i++) {
    int *now = cost[i % 3];
    const int *last = cost[(i + 2) % 3], *before_last = cost[(i + 1) % 3];
    for (int j = 0; j <= columns; j++) {
      now[j] = i == 0 || j == 0 ? i + j
                                : MIN(last[j - 1] + !same_letter(a[i - 1], b[j - 1]),
                                      1 + MIN(last[j], now[j - 1]));
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        now[j] = MIN(now[j], before_last[j - 2] + 1);
    }
  }
  return cost[rows % 3][columns];
}

/* The second word starts with the first, or ends with it after an underscore. */
static bool is_part_of(const char *part, const char *word) {
  const char *found = strlen(part) >= 4 ? strcasestr(word, part) : NULL;
  return found && (found == word || found[-1] == '_');
}

static int unlikeness(const char *typed, const char *valid) {
  const int distance = edit_distance(typed, valid);
  const size_t length = MAX(strlen(typed), strlen(valid));
  if (distance == 0)
    return SAME;
  if (distance <= (length >= 8 ? 2 : length >= 4 ? 1 : 0))
    return MISSPELT + distance - 1;
  return is_part_of(typed, valid) || is_part_of(valid, typed) ? LONGER_OR_SHORTER : UNLIKE;
}

typedef struct {
  char section[KEY_NAME_BYTES], leaf[KEY_NAME_BYTES];
} Name;

static Name name_of(const char *text) {
  Name name = {"", ""};
  if (strchr(text, '*') && key_named(text))
    text = "model.terms";
  const char *dot = strrchr(text, '.');
  append(name.section, sizeof name.section, "%.*s", dot ? (int)(dot - text) : 0, text);
  append(name.leaf, sizeof name.leaf, "%s", dot ? dot + 1 : text);
  return name;
}

static bool is_synonym(const char *leaf, const JobKey *key) {
  char word[KEY_NAME_BYTES + 2];
  snprintf(word, sizeof word, " %s ", leaf);
  for (size_t k = 0; k < COUNT_OF(synonyms); k++)
    if (strcmp(synonyms[k][0], key->name) == 0)
      return strcasestr(synonyms[k][1], word) != NULL;
  return false;
}

/* In a section that exists, the key of another must be spelt right to count. */
static const JobKey *likeliest_key(const Name *typed, int *best) {
  const bool in_a_section = key_find_section(typed->section) >= 0;
  const JobKey *likeliest = NULL, *key = NULL;
  int nearest_section = 0;
  *best = UNLIKE;
  for (int k = 0; (key = key_form(k)); k++) {
    const Name valid = name_of(key->name);
    const int away = edit_distance(typed->section, valid.section);
    const int score = is_synonym(typed->leaf, key) ? SYNONYM : unlikeness(typed->leaf, valid.leaf);
    if (score > SYNONYM && in_a_section && away > 0)
      continue;
    if (score < *best || (score == *best && away < nearest_section)) {
      likeliest = key;
      *best = score;
      nearest_section = away;
    }
  }
  return likeliest;
}

/* The names in a section; for "", those at the top of a job. */
static void list_names(const char *section, char *text, size_t size) {
  const JobKey *key = NULL;
  snprintf(text, size, "%s", *section ? "" : "scan");
  for (int k = 0; (key = key_form(k)); k++) {
    const Name name = name_of(key->name);
    const char *word = strcasecmp(name.section, section) == 0             ? name.leaf
                       : !*section && key_find_section(name.section) == k ? name.section
                                                                          : NULL;
    if (word && key->term == 0 && key->kind != KEY_CLUSTERS)
      append(text, size, "%s%s", *text ? ", " : "", word);
  }
}

/* Leaves "" if there is none. */
static void find_likeliest(const Name *typed, bool section, char likeliest[KEY_NAME_BYTES]) {
  int best = UNLIKE;
  const JobKey *key = section ? NULL : likeliest_key(typed, &best);
  snprintf(likeliest, KEY_NAME_BYTES, "%s",
           !key                           ? ""
           : key->taken_as == TAKES_TERMS ? "model.terms"
                                          : key->name);
  char names[KEY_TEXT_BYTES], *rest = *typed->section ? NULL : names;
  list_names("", names, sizeof names);
  for (const char *name = NULL; (name = key_next_item(&rest));) {
    if (unlikeness(typed->leaf, name) < best) {
      best = unlikeness(typed->leaf, name);
      snprintf(likeliest, KEY_NAME_BYTES, "%s", name);
    }
  }
}

void suggest_instead_of(const char *typed, bool section, char *advice, size_t size) {
  const Name name = name_of(typed);
  const bool in_a_section = key_find_section(name.section) >= 0;
  char likeliest[KEY_NAME_BYTES], names[KEY_TEXT_BYTES];
  find_likeliest(&name, section, likeliest);
  list_names(in_a_section ? name.section : "", names, sizeof names);
  const char *place = in_a_section ? name.section : "a job";
  if (!*likeliest)
    snprintf(advice, size, "%s has the keys %.900s", place, names);
  else if (in_a_section && strcasecmp(name_of(likeliest).section, name.section) != 0)
    snprintf(advice, size, "%s has the keys %.900s; elsewhere there is '%s'", place, names,
             likeliest);
  else
    snprintf(advice, size, "the nearest valid key is '%s'", likeliest);
}

bool suggest_resembles_a_name(const char *typed) {
  if (key_named(typed) || key_find_section(typed) >= 0)
    return true;
  const Name name = name_of(typed);
  char likeliest[KEY_NAME_BYTES];
  find_likeliest(&name, true, likeliest);
  return *name.section || (*likeliest && unlikeness(name.leaf, likeliest) < LONGER_OR_SHORTER);
}
