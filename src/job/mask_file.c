#include "job/mask_file.h"

#include "base/base.h"
#include "job/keys.h"

#include <errno.h>
#include <string.h>

enum { MASK_MAX_BYTES = 1 << 18 }; /* numpy.savetxt writes 26 bytes for a site */

#define PADDING " \t\"'[]"
static const char IN_A[] = "1AaXx#*+", IN_B[] = "0BbOo.-", SPACING[] = PADDING ",;";

/* One way to read a line. */
typedef struct {
  int sites;
  uint64_t in_a;
  char odd[24]; /* the first part that is neither A nor B */
  bool has_zero, has_minus_one;
} Row;

static void add_site(Row *row, bool in_a) {
  const unsigned x = row->sites++;
  if (in_a && x < MASK_MAX_SIDE)
    row->in_a |= UINT64_C(1) << x;
}

static void add_odd(Row *row, const char *start, size_t length) {
  if (!*row->odd)
    append(row->odd, sizeof row->odd, "%.*s", (int)length, start);
}

static Row read_marks(const char *line) {
  Row row = {0};
  for (line += strspn(line, SPACING); *line; line += 1 + strspn(line + 1, SPACING)) {
    if (!strchr(IN_A, *line) && !strchr(IN_B, *line))
      add_odd(&row, line, strcspn(line, SPACING));
    add_site(&row, strchr(IN_A, *line) != NULL);
  }
  return row;
}

/* Returns 2 for what is no number. */
static double cell_value(const char *start, size_t length) {
  char cell[64] = "", *end = NULL;
  append(cell, sizeof cell, "%.*s", (int)length, start);
  if (strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0)
    return strcasecmp(cell, "true") == 0;
  if (strchr(cell, ','))
    *strchr(cell, ',') = '.';
  const double value = strtod(cell, &end);
  return *end ? 2 : value;
}

static Row read_cells(const char *line, const char *separators) {
  Row row = {0};
  for (line += strspn(line, separators); *line; line += strspn(line, separators)) {
    const size_t length = strcspn(line, separators);
    const double value = cell_value(line, length);
    if (value != 0 && value != 1 && value != -1)
      add_odd(&row, line, length);
    row.has_zero |= value == 0;
    row.has_minus_one |= value == -1;
    add_site(&row, value == 1);
    line += length;
  }
  return row;
}

static bool fits(const Row *row, int width) {
  return row->sites == width && !*row->odd;
}

/* Readings that fit agree, as n cells are n marks only if each is one character. If none fits, this
 * is the one that best shows why. */
static Row read_row(const char *line, int width) {
  const Row marks = read_marks(line), cells = read_cells(line, SPACING),
            with_decimal_commas = read_cells(line, PADDING ";");
  if (fits(&cells, width) || fits(&marks, width))
    return fits(&cells, width) ? cells : marks;
  if (fits(&with_decimal_commas, width))
    return with_decimal_commas;
  return cells.sites > 1 && (!*cells.odd || (cells.sites == width && marks.sites > width)) ? cells
                                                                                           : marks;
}

typedef struct {
  const char *text;
  int number;
} Line;

/* Those that are not blank. Release with free(). */
static Line *split_lines(char *text, int *count) {
  Line *lines = NEW(Line, strlen(text) / 2 + 1);
  *count = 0;
  for (int number = 1; *text; number++) {
    char *end = text + strcspn(text, "\r\n");
    char *next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    *end = '\0';
    if (text[strspn(text, SPACING)])
      lines[(*count)++] = (Line){text + strspn(text, SPACING), number};
    text = next;
  }
  return lines;
}

/* # is also a mark. A line that starts with it is a row only if the others are too few, and it has
 * just a row's marks. If rows are still missing, one with no space after the # is a row that is
 * wrong. */
static int drop_comments(Line *lines, int count, const Lattice *lattice) {
  const int width = lattice->side[0], height = lattice->side[1];
  int plain = 0, drawn = 0, kept = 0;
  for (int k = 0; k < count; k++) {
    const Row row = read_marks(lines[k].text);
    plain += *lines[k].text != '#';
    drawn += *lines[k].text == '#' && fits(&row, width);
  }
  for (int k = 0; k < count; k++) {
    const Row row = read_marks(lines[k].text);
    if (*lines[k].text != '#' || (plain < height && fits(&row, width)) ||
        (plain + drawn < height && !*row.odd && lines[k].text[1] != ' '))
      lines[kept++] = lines[k];
  }
  return kept;
}

static LatticeText size_as_given(const Lattice *lattice) {
  LatticeText size = {""};
  if (lattice_has_equal_sides(lattice))
    append(size.text, sizeof size.text, "model.L is %d", lattice_side(lattice));
  else
    append(size.text, sizeof size.text, "model.shape is %s", lattice_shape_text(lattice).text);
  return size;
}

static bool read_rows(const Line *lines, int count, const Lattice *lattice, Partition *mask,
                      LanesError *error) {
  const int width = lattice->side[0], height = lattice->side[1];
  bool has_zero = false, has_minus_one = false;
  for (int y = 0; y < count; y++) {
    const Row row = read_row(lines[y].text, width);
    if (*row.odd)
      return BAD(error,
                 "line %d has '%s'. A site is one of %s for A, one of %s for B, or the number 1, 0 "
                 "or -1; a comment is a line that starts with #",
                 lines[y].number, row.odd, IN_A, IN_B);
    if (row.sites != width)
      return BAD(error, "line %d has %d sites, and %s", lines[y].number, row.sites,
                 size_as_given(lattice).text);
    has_zero |= row.has_zero;
    has_minus_one |= row.has_minus_one;
    if (y < height)
      mask->lines[y] = row.in_a;
  }
  if (has_zero && has_minus_one)
    return BAD(error, "it has both 0 and -1, and a mask has only two kinds of site");
  return count == height ||
         BAD(error, "it has %d rows, and %s", count,
             lattice->dimensions == 1 ? "a chain has one" : size_as_given(lattice).text);
}

static bool read_text(char *text, size_t length, const Lattice *lattice, Partition *mask,
                      LanesError *error) {
  if (length > MASK_MAX_BYTES || strlen(text) < length)
    return BAD(error, "it is not UTF-8 text of at most %d KiB", MASK_MAX_BYTES >> 10);
  int count = 0;
  Line *lines = split_lines(text + (strncmp(text, "\ufeff", 3) == 0 ? 3 : 0), &count);
  const bool ok = read_rows(lines, drop_comments(lines, count, lattice), lattice, mask, error);
  free(lines);
  return ok;
}

bool mask_read_file(const char *path, const Lattice *lattice, Partition *mask, LanesError *error) {
  size_t length = 0;
  char *text = read_file_start(path, MASK_MAX_BYTES + 1, &length);
  if (!text)
    return BAD(error, "'%s' is not strip, square, diagonal or chessboard, nor a mask file: %s",
               path, strerror(errno));
  const bool ok =
      read_text(text, length, lattice, mask, error) || BAD(error, "%s: %s", path, error->message);
  free(text);
  return ok;
}
