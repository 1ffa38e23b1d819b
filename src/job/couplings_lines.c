#include "job/couplings_lines.h"

#include "job/keys.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { LINE_BYTES = 4096, MOST_CELLS = 4, MOST_TITLE_LINES = 1000 };

typedef struct {
  FILE *file;
  int64_t number;
  bool is_matrix_market; /* whose header is n n m */
  int titles;
  char text[LINE_BYTES];
} Reader;

typedef enum { LINE_READ, LINE_NONE, LINE_NOT_TEXT } LineResult;

/* A line ends in LF, CR LF or CR. */
static LineResult read_line(Reader *reader) {
  int c = getc_unlocked(reader->file), length = 0;
  if (c == EOF)
    return LINE_NONE;
  reader->number++;
  for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(reader->file)) {
    if (c == '\0' || length == LINE_BYTES - 1)
      return LINE_NOT_TEXT;
    reader->text[length++] = (char)c;
  }
  reader->text[length] = '\0';
  if (c == '\r' && (c = getc_unlocked(reader->file)) != '\n')
    ungetc(c, reader->file);
  return LINE_READ;
}

static bool is_separator(char c) {
  return !isdigit((unsigned char)c) && c && strchr(" \t\v\f,;:|()[]{}\"'", c);
}

static bool starts_comment(const char *text) {
  return !*text || *text == '#' || *text == '%' || *text == '!' || strncmp(text, "//", 2) == 0;
}

static bool ends_cell(const char *text) {
  return is_separator(*text) || starts_comment(text);
}

/* NULL unless the cell is a decimal number. Fortran's exponent D becomes an E. */
static char *scan_cell(char *text, double *value) {
  char *end = text;
  for (*value = 0; isdigit((unsigned char)*end) && end < text + 15; end++)
    *value = 10 * *value + (*end - '0');
  if (end > text && ends_cell(end))
    return end;
  *value = strtod(text, &end);
  if (end > text && toupper((unsigned char)*end) == 'D') {
    *end = 'E';
    *value = strtod(text, &end);
  }
  return end > text && ends_cell(end) && !memchr(text, 'x', end - text) ? end : NULL;
}

typedef struct {
  int count;
  double of[MOST_CELLS];
  const char *odd; /* the first cell that is no number */
} Cells;

static Cells cells_of(char *text) {
  Cells cells = {0};
  for (text += strncmp(text, "\ufeff", 3) == 0 ? 3 : 0; cells.count < MOST_CELLS; cells.count++) {
    while (is_separator(*text))
      text++;
    if (starts_comment(text))
      break;
    cells.odd = text;
    if (!(text = scan_cell(text, &cells.of[cells.count])))
      return cells;
    cells.odd = NULL;
  }
  return cells;
}

static bool is_count(double value, double most) {
  return value >= 0 && value <= most && value == floor(value);
}

static bool take_header(const Reader *reader, const Cells *cells, CouplingsHeader *header,
                        LanesError *error) {
  const double count = cells->count > 1 ? cells->of[cells->count - 1] : 0;
  if (!is_count(cells->of[0], MAX_SITES) || cells->of[0] < 1 || !is_count(count, MAX_GRAPH_BONDS))
    return BAD(error,
               "it is neither i j J, nor a header n m with from 1 to %d sites and up to %d bonds",
               MAX_SITES, MAX_GRAPH_BONDS);
  *header = (CouplingsHeader){reader->number, (int64_t)cells->of[0],
                              cells->count > 1 ? (int64_t)count : -1};
  return true;
}

static bool take_bond(const Reader *reader, const Cells *cells, CouplingLines *lines,
                      LanesError *error) {
  const double *of = cells->of;
  if (cells->count != 3)
    return BAD(error, "it has %s numbers; a bond is i j J and a field is i i h%s",
               cells->count < 3 ? "too few" : "over three",
               cells->count < 3 ? "" : ", and decimals take a point");
  if (!is_count(of[0], MAX_SITES) || !is_count(of[1], MAX_SITES))
    return BAD(error, "its first two numbers must be sites, which are whole and from 0 to %d",
               MAX_SITES);
  if (!(fabs(of[2]) <= LARGEST_GRAPH_COUPLING))
    return BAD(error, "its coupling must be from %g to %g", -LARGEST_GRAPH_COUPLING,
               LARGEST_GRAPH_COUPLING);
  if (lines->count == MAX_GRAPH_BONDS)
    return BAD(error, "the limit is %d bonds and fields", MAX_GRAPH_BONDS);
  if (lines->count == lines->room)
    lines->of = resize(lines->of, lines->room = 2 * lines->room + 1024, sizeof *lines->of);
  lines->of[lines->count++] = (CouplingLine){
      {(int32_t)MIN(of[0], of[1]), (int32_t)MAX(of[0], of[1]), of[2]}, reader->number};
  return true;
}

/* Three cells of which two are numbers are a bond with a slip, and no name. */
static bool resembles_bond(char *text) {
  int cells = 0, numbers = 0;
  for (double value = 0; !starts_comment(text); text += is_separator(*text)) {
    if (is_separator(*text))
      continue;
    cells++;
    numbers += scan_cell(text, &value) != NULL;
    while (!ends_cell(text))
      text++;
  }
  return cells == 3 && numbers == 2;
}

/* Before the first bond, words are a name or headings. */
static bool take_line(Reader *reader, CouplingLines *lines, LanesError *error) {
  reader->is_matrix_market |= strncasecmp(reader->text, "%%MatrixMarket", 14) == 0;
  const Cells cells = cells_of(reader->text);
  if (cells.odd && (lines->count > 0 || cells.count >= 2 || resembles_bond(reader->text) ||
                    ++reader->titles > MOST_TITLE_LINES))
    return BAD(error, "'%.*s' is not a number; a comment starts with #",
               (int)MIN(strcspn(cells.odd, " \t,;"), 40), cells.odd);
  if (cells.odd || cells.count == 0)
    return true;
  const bool is_first = lines->count == 0 && lines->header.line == 0;
  return is_first && cells.count < 3 + reader->is_matrix_market
             ? take_header(reader, &cells, &lines->header, error)
             : take_bond(reader, &cells, lines, error);
}

bool coupling_lines_read(FILE *file, CouplingLines *lines, LanesError *error) {
  Reader reader = {.file = file};
  *lines = (CouplingLines){0};
  for (LineResult result = LINE_READ; (result = read_line(&reader)) != LINE_NONE;) {
    if (result == LINE_NOT_TEXT)
      return BAD(error, "line %" PRId64 " is not UTF-8 text of under %d bytes", reader.number,
                 LINE_BYTES);
    if (!take_line(&reader, lines, error))
      return BAD(error, "line %" PRId64 ": %s", reader.number, error->message);
  }
  return (!ferror(file) || BAD(error, "%s", strerror(errno))) &&
         (lines->count > 0 || BAD(error, "it has no line of the form i j J"));
}
