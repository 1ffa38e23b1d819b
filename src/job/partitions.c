#include "job/partitions.h"
#include "base/base.h"
#include "job/keys.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define BAD(error, ...) LANES_FAIL(error, LANES_BAD_INPUT, __VA_ARGS__)

enum { MASK_MAX_BYTES = 1 << 16 };
static const char IN_A[] = "1AaXx#*", IN_B[] = "0BbOo.-", SPACING[] = " \t,;",
                  DIGITS[] = "0123456789abcdef";

static void put_in_a(Partition *mask, int L, int site) {
  mask->lines[site / L] |= UINT64_C(1) << site % L;
}

static bool is_drawing(char c) {
  return c && (strchr(IN_A, c) || strchr(IN_B, c) || strchr(SPACING, c));
}

/* `*y` counts the rows. A line that starts with # and holds other text is a comment. */
static bool read_row(const char *line, int L, int *y, Partition *mask, LanesError *error) {
  const char *odd = line;
  while (is_drawing(*odd))
    odd++;
  if (line[strspn(line, SPACING)] == '\0' || (*odd && line[strspn(line, SPACING)] == '#'))
    return true;
  if (*odd)
    return BAD(error, "row %d has a character that is neither one of %s, for A, nor of %s, for B",
               *y + 1, IN_A, IN_B);
  int x = 0;
  for (; *line; line++) {
    if (strchr(IN_A, *line) && x < L && *y < L)
      put_in_a(mask, L, *y * L + x);
    x += !strchr(SPACING, *line);
  }
  ++*y;
  return x == L || BAD(error, "row %d has %d sites, and model.L is %d", *y, x, L);
}

static bool read_drawing(char *text, size_t length, int L, Partition *mask, LanesError *error) {
  if (length > MASK_MAX_BYTES || strlen(text) < length)
    return BAD(error, "it is not UTF-8 text of at most 64 KiB");
  char *rest = NULL;
  int y = 0;
  text += strncmp(text, "\ufeff", 3) == 0 ? 3 : 0;
  for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
    if (!read_row(line, L, &y, mask, error))
      return false;
  return y == L || BAD(error, "it has %d rows, and model.L is %d", y, L);
}

static bool read_mask_file(const char *typed, int L, Partition *mask, LanesError *error) {
  char path[JOB_PATH_BYTES];
  if (!key_parse_path(typed, path, error))
    return false;
  size_t length = 0;
  char *text = read_file_start(path, MASK_MAX_BYTES + 1, &length);
  if (!text)
    return BAD(error, "'%s' is not strip, square, diagonal or chessboard, nor a mask file: %s",
               typed, strerror(errno));
  const bool ok =
      read_drawing(text, length, L, mask, error) || BAD(error, "%s: %s", path, error->message);
  free(text);
  return ok;
}

/* How much of `text` is the name, if it is NAME=HEX; otherwise 0. */
static size_t stored_name_length(const char *text, int L) {
  const char *equals = strrchr(text, '=');
  const size_t digits = CEIL_DIV(L * L, 4);
  return equals && strlen(equals + 1) == digits && strspn(equals + 1, DIGITS) == digits
             ? equals - text
             : 0;
}

static bool parse_mask(const char *text, int L, Partition *mask, LanesError *error) {
  const size_t stored = stored_name_length(text, L);
  const char *file = basename(text), *dot = strrchr(file, '.');
  const size_t length = stored ? stored : dot && dot > file ? (size_t)(dot - file) : strlen(file);
  if (L > MASK_MAX_SIDE)
    return BAD(error,
               "'%.80s' is not strip, square, diagonal or chessboard, and a mask needs model.L to "
               "be at most %d",
               text, MASK_MAX_SIDE);
  if (length >= sizeof mask->name)
    return BAD(error, "a mask's name may have at most %d bytes", PARTITION_NAME_BYTES - 1);
  memcpy(mask->name, stored ? text : file, length);
  for (int site = 0; stored && site < L * L; site++)
    if ((strchr(DIGITS, text[stored + 1 + site / 4]) - DIGITS) >> site % 4 & 1)
      put_in_a(mask, L, site);
  return (stored || read_mask_file(text, L, mask, error)) &&
         (partition_bonds_cut(mask, L) > 0 ||
          BAD(error, "the mask %s must have sites of both A and B", mask->name));
}

static bool parse_one(const char *text, int L, Partition *partition, LanesError *error) {
  *partition = (Partition){0};
  while (partition->kind < PARTITION_MASK &&
         strcasecmp(text, partition_names[partition->kind]) != 0)
    partition->kind++;
  if (partition->kind == PARTITION_MASK)
    return parse_mask(text, L, partition, error);
  append(partition->name, sizeof partition->name, "%s", partition_names[partition->kind]);
  return L % 2 == 0 || BAD(error, "%s needs an even model.L", partition->name);
}

bool partitions_parse(const char *text, int L, Partitions *partitions, LanesError *error) {
  char items[KEY_TEXT_BYTES], *rest = items;
  snprintf(items, sizeof items, "%s", strcasecmp(text, "none") == 0 ? "" : text);
  partitions->count = 0;
  for (const char *item = NULL; (item = key_next_item(&rest));) {
    Partition *next = &partitions->of[partitions->count];
    if (partitions->count == MAX_PARTITIONS)
      return BAD(error, "a job may have at most %d partitions", MAX_PARTITIONS);
    if (!parse_one(item, L, next, error))
      return false;
    for (const Partition *earlier = partitions->of; earlier < next; earlier++)
      if (strcmp(earlier->name, next->name) == 0)
        return BAD(error, "two partitions are named %s", next->name);
    partitions->count++;
  }
  return true;
}

void partitions_format(const Partitions *partitions, int L, char *text, size_t size) {
  snprintf(text, size, "[");
  for (const Partition *one = partitions->of; one < partitions->of + partitions->count; one++) {
    append(text, size, "%s%s%s", text[1] ? ", " : "", one->name,
           one->kind == PARTITION_MASK ? "=" : "");
    for (int first = 0; one->kind == PARTITION_MASK && first < L * L; first += 4) {
      int digit = 0;
      for (int site = first; site < MIN(first + 4, L * L); site++)
        digit |= partition_in_a(one, L, site) << site % 4;
      append(text, size, "%c", DIGITS[digit]);
    }
  }
  append(text, size, "]");
}
