#include "job/partitions.h"
#include "base/base.h"
#include "job/keys.h"
#include "job/mask_file.h"

#include <stdio.h>
#include <string.h>

static const char DIGITS[] = "0123456789abcdef";

/* How much of `text` is the name, if it is NAME=HEX; otherwise 0. */
static size_t stored_name_length(const char *text, const Lattice *lattice) {
  const char *equals = strrchr(text, '=');
  const size_t digits = CEIL_DIV(lattice_sites(lattice), 4);
  return equals && strlen(equals + 1) == digits && strspn(equals + 1, DIGITS) == digits
             ? equals - text
             : 0;
}

static bool parse_mask(const char *text, const Lattice *lattice, Partition *mask,
                       LanesError *error) {
  const size_t stored = stored_name_length(text, lattice);
  const char *file = basename(text), *dot = strrchr(file, '.');
  const size_t length = stored ? stored : dot && dot > file ? (size_t)(dot - file) : strlen(file);
  const int width = lattice_side(lattice);
  if (lattice->dimensions > 2)
    return BAD(error,
               "'%.80s' is not strip, square, diagonal or chessboard, and a mask needs a lattice "
               "of one or two dimensions",
               text);
  if (MAX(width, lattice->side[1]) > MASK_MAX_SIDE)
    return BAD(error,
               "'%.80s' is not strip, square, diagonal or chessboard, and a mask needs %s to be at "
               "most %d",
               text, lattice_has_equal_sides(lattice) ? "model.L" : "each side of model.shape",
               MASK_MAX_SIDE);
  if (length >= sizeof mask->name)
    return BAD(error, "a mask's name may have at most %d bytes", PARTITION_NAME_BYTES - 1);
  memcpy(mask->name, stored ? text : file, length);
  for (int site = 0; stored && site < lattice_sites(lattice); site++)
    if ((strchr(DIGITS, text[stored + 1 + site / 4]) - DIGITS) >> site % 4 & 1)
      mask->lines[site / width] |= UINT64_C(1) << site % width;
  return (stored || mask_read_file(text, lattice, mask, error)) &&
         (partition_bonds_cut(mask, lattice) > 0 ||
          BAD(error, "the mask %s must have sites of both A and B", mask->name));
}

/* A named partition halves some sides, and a chessboard must close round a ring. */
static bool check_sides(const Partition *partition, const Lattice *lattice, LanesError *error) {
  for (int axis = 0; axis < lattice->dimensions; axis++) {
    const bool must_be_even = partition->kind == PARTITION_STRIP ? axis == lattice->dimensions - 1
                              : partition->kind == PARTITION_CHESSBOARD
                                  ? lattice_wraps(lattice, axis)
                                  : true;
    if (!must_be_even || lattice->side[axis] % 2 == 0)
      continue;
    if (lattice_has_equal_sides(lattice))
      return BAD(error, "%s needs an even model.L", partition->name);
    return BAD(error, "%s needs an even side along %c, and model.shape is %s", partition->name,
               'x' + axis, lattice_shape_text(lattice).text);
  }
  return true;
}

static bool parse_one(const char *text, const Lattice *lattice, Partition *partition,
                      LanesError *error) {
  *partition = (Partition){0};
  while (partition->kind < PARTITION_MASK &&
         strcasecmp(text, partition_names[partition->kind]) != 0)
    partition->kind++;
  if (partition->kind == PARTITION_MASK)
    return parse_mask(text, lattice, partition, error);
  append(partition->name, sizeof partition->name, "%s", partition_names[partition->kind]);
  return check_sides(partition, lattice, error);
}

bool partitions_parse(const char *text, const Lattice *lattice, Partitions *partitions,
                      LanesError *error) {
  char items[KEY_TEXT_BYTES], *rest = items;
  snprintf(items, sizeof items, "%s", strcasecmp(text, "none") == 0 ? "" : text);
  partitions->count = 0;
  for (const char *item = NULL; (item = key_next_item(&rest));) {
    Partition *next = &partitions->of[partitions->count];
    if (partitions->count == MAX_PARTITIONS)
      return BAD(error, "a job may have at most %d partitions", MAX_PARTITIONS);
    if (!parse_one(item, lattice, next, error))
      return false;
    for (const Partition *earlier = partitions->of; earlier < next; earlier++)
      if (strcmp(earlier->name, next->name) == 0)
        return BAD(error, "two partitions are named %s", next->name);
    partitions->count++;
  }
  return true;
}

void partitions_format(const Partitions *partitions, const Lattice *lattice, char *text,
                       size_t size) {
  snprintf(text, size, "[");
  for (const Partition *one = partitions->of; one < partitions->of + partitions->count; one++) {
    append(text, size, "%s%s%s", text[1] ? ", " : "", one->name,
           one->kind == PARTITION_MASK ? "=" : "");
    for (int first = 0; one->kind == PARTITION_MASK && first < lattice_sites(lattice); first += 4) {
      int digit = 0;
      for (int site = first; site < MIN(first + 4, lattice_sites(lattice)); site++)
        digit |= partition_in_a(one, lattice, site) << site % 4;
      append(text, size, "%c", DIGITS[digit]);
    }
  }
  append(text, size, "]");
}
