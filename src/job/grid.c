#include "job/grid.h"

#include "base/base.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* 0 unless the text is only digits after its sign. */
static size_t whole_digits(const char *text) {
  text += *text == '-' || *text == '+';
  return text[strspn(text, DIGITS)] ? 0 : strlen(text);
}

/* Whether `left,right` also reads as one number, with a comma for its decimals or thousands. */
static bool could_be_one_number(const JobKey *key, const char *left, const char *right) {
  const size_t before = whole_digits(left), after = strspn(right, DIGITS);
  const bool thousands = before <= 3 && after == 3;
  const bool decimals = !key_is_whole(key) && after > 0 && !strchr(right, '.');
  return before > 0 && (thousands || decimals);
}

/* 000 is no value of its own. Two values alone are hardly 0,4 or 2,269, but may be 1,2 or 1,10. */
static bool looks_like_one_number(const JobKey *key, const char *left, const char *right,
                                  int count) {
  const size_t digits = strspn(right, DIGITS);
  if (*right == '0' && digits > 1)
    return true;
  return count == 2 && !key_is_whole(key) &&
         (strtod(left, NULL) == 0 || (digits > whole_digits(left) && right[digits - 1] != '0'));
}

static int by_text(const void *a, const void *b) {
  return strcmp(((const GridItem *)a)->text, ((const GridItem *)b)->text);
}

/* A list that parts its values with spaces, or that repeats one, has other uses for its commas. */
static bool has_doubtful_commas(const GridItem *items, int count) {
  GridItem *sorted = memcpy(NEW(GridItem, count), items, count * sizeof *items);
  qsort(sorted, count, sizeof *sorted, by_text);
  bool doubtful = false;
  for (int k = 1; k < count; k++)
    doubtful |= items[k].comma == COMMA_SPACED || by_text(&sorted[k - 1], &sorted[k]) == 0;
  free(sorted);
  return doubtful;
}

static bool check_commas(const Settings *settings, const JobKey *key, const GridItem *items,
                         int count, bool is_surely_a_list, LanesError *error) {
  const bool doubtful = !is_surely_a_list || has_doubtful_commas(items, count);
  for (int k = 1; k < count; k++) {
    const char *left = items[k - 1].text, *right = items[k].text;
    if (items[k].comma == COMMA_TIGHT && could_be_one_number(key, left, right) &&
        (doubtful || looks_like_one_number(key, left, right, count)))
      return REFUSE(settings, items[k].line, error,
                    "%s: the comma in '%.40s,%.40s' may be part of a number. Write numbers "
                    "without commas, as in 0.44 or 100_000, and put a space after each comma "
                    "between values",
                    key->name, left, right);
  }
  return true;
}

/* Long double holds every 64-bit count exactly. */
typedef struct {
  const char *ends[2]; /* as typed */
  long double from, to, count;
} Range;

static bool is_whole(long double value) {
  return value == floorl(value);
}

/* For a duration, 1:30:00 is a time; a range of them starts with a unit, as in 1m:5m:5. */
static bool is_range(const JobKey *key, const char *text) {
  const char *colon = strchr(text, ':');
  return key_is_number(key) &&
         (strstr(text, "..") || (colon && (key->kind != KEY_DURATION ||
                                           (colon > text && isalpha((unsigned char)colon[-1])))));
}

static char *trimmed(char *text) {
  text += strspn(text, " ");
  for (size_t length = strlen(text); length > 0 && text[length - 1] == ' '; length--)
    text[length - 1] = '\0';
  return text;
}

/* Cuts `text` into its parts. */
static bool parse_range(const JobKey *key, char *text, Range *range, LanesError *error) {
  static const JobKey count_key = {"N", KEY_COUNT, .min = 2, .max = SCAN_MAX_POINTS};
  char *dots = strstr(text, "..");
  if (dots)
    dots[0] = ':', dots[1] = ' ';
  const char *from = trimmed(strsep(&text, ":")), *to = trimmed(strsep(&text, ":"));
  *range = (Range){.ends = {from, to}};
  if (!dots == !text)
    return BAD(error, "write FROM:TO:N for N evenly spaced values, or FROM..TO for whole numbers");
  if (!key_parse_number(key, from, &range->from, error) ||
      !key_parse_number(key, to, &range->to, error))
    return false;
  const long double span = fabsl(range->to - range->from);
  if (dots) {
    range->count = span + 1;
    if (!is_whole(range->from) || !is_whole(range->to))
      return BAD(error, "FROM..TO gives whole numbers; write FROM:TO:N for N evenly spaced values");
    return range->count <= SCAN_MAX_POINTS ||
           BAD(error, "it has %.0Lf values, and the limit is %d", range->count, SCAN_MAX_POINTS);
  }
  if (!key_parse_number(&count_key, trimmed(text), &range->count, error))
    return BAD(error, "N in FROM:TO:N is the number of values, not a step: %s", error->message);
  return !key_is_whole(key) || fmodl(span, range->count - 1) == 0 ||
         BAD(error, "%.0Lf evenly spaced values are not all whole numbers", range->count);
}

/* Rounded to 15 digits of the larger end, which gives the decimals that one would type. */
static void format_inner_value(const JobKey *key, const Range *range, int k, char *text,
                               size_t size) {
  const long double largest = fmaxl(fmaxl(fabsl(range->from), fabsl(range->to)), 1e-300L);
  const int decimals = key_is_whole(key) ? 0 : 14 - (int)floorl(log10l(largest));
  const long double step = (range->to - range->from) / (range->count - 1);
  int length = snprintf(text, size, "%.*Lf", MAX(decimals, 1), range->from + k * step);
  while (text[length - 1] == '0')
    length--;
  text[length - (text[length - 1] == '.')] = '\0';
}

static bool add_range(Settings *settings, const JobKey *key, const GridItem *item,
                      LanesError *error) {
  char *parts = text_of("%s", item->text), inner[400];
  Range range;
  bool ok = parse_range(key, parts, &range, error) ||
            REFUSE(settings, item->line, error, "%s: in the range '%.80s', %s", key->name,
                   item->text, error->message);
  for (int k = 0; ok && k < range.count; k++) {
    const bool is_end = k == 0 || k == range.count - 1;
    if (!is_end)
      format_inner_value(key, &range, k, inner, sizeof inner);
    ok = settings_add_to_scan(settings, item->line, IN_GRID, key,
                              is_end ? range.ends[k > 0] : inner, error);
  }
  free(parts);
  return ok;
}

static bool add_list(Settings *settings, int line, const JobKey *key, const GridItem *items,
                     int count, bool is_surely_a_list, LanesError *error) {
  if (count == 0)
    return REFUSE(settings, line, error, "the scan over %s has no values", key->name);
  bool ok =
      !key_is_number(key) || check_commas(settings, key, items, count, is_surely_a_list, error);
  for (const GridItem *item = items; ok && item < items + count; item++)
    ok = is_range(key, item->text)
             ? add_range(settings, key, item, error)
             : settings_add_to_scan(settings, item->line, IN_GRID, key, item->text, error);
  return ok;
}

bool grid_add_items(Settings *settings, int line, const JobKey *key, const GridItem *items,
                    int count, LanesError *error) {
  return add_list(settings, line, key, items, count, true, error);
}

bool grid_add_text(Settings *settings, int line, const JobKey *key, const char *text,
                   LanesError *error) {
  const bool is_option = line == FROM_COMMAND_LINE;
  if (!is_option && (key->kind == KEY_PATH || key_takes_list(key))) /* its commas are its own */
    return settings_add_to_scan(settings, line, IN_GRID, key, text, error);
  char *copy = text_of("%s", text), *rest = copy;
  GridItem *items = NEW(GridItem, strlen(text) / 2 + 1);
  int count = 0;
  for (char *item = NULL; (item = key_next_item(&rest)); count++) {
    const Comma comma = count == 0                     ? COMMA_NONE
                        : text[item - copy - 1] == ',' ? COMMA_TIGHT
                                                       : COMMA_SPACED;
    items[count] = (GridItem){item, line, comma};
  }
  const bool ok = add_list(settings, line, key, items, count, is_option, error);
  free(items);
  free(copy);
  return ok;
}
