#include "output/sheet.h"
#include "base/base.h"
#include "store/folder.h"

#include <stdarg.h>

/* Wide enough to tell from the space within a heading. */
enum { COLUMN_GAP = 3 };

Table *sheet_add(Sheet *sheet, const char *title_format, ...) {
  Path title;
  va_list arguments;
  va_start(arguments, title_format);
  vsnprintf(title.text, sizeof title.text, title_format, arguments);
  va_end(arguments);
  Table *table = NEW(Table, 1);
  table->title = text_of("%s", title.text);
  sheet->last = *(sheet->last ? &sheet->last->next : &sheet->first) = table;
  return table;
}

void sheet_release(Sheet *sheet) {
  for (Table *table = sheet->first, *next = NULL; table; table = next) {
    next = table->next;
    for (int row = 0; row < table->row_count; row++)
      path_list_release(&table->rows[row]);
    path_list_release(&table->notes);
    free(table->rows);
    free(table->title);
    free(table);
  }
}

void table_add_row(Table *table, const char *const *cells) {
  table->rows = resize(table->rows, table->row_count + 1, sizeof *table->rows);
  table->rows[table->row_count++] = (PathList){0};
  for (; *cells; cells++)
    table_add_cell(table, *cells);
}

void table_add_cell(Table *table, const char *text) {
  path_list_add(&table->rows[table->row_count - 1], text);
}

/* In characters of UTF-8. */
static int width_of(const char *text) {
  int width = 0;
  for (; *text; text++)
    width += (*text & 0xc0) != 0x80;
  return width;
}

static void print_rows(FILE *out, const Table *table) {
  const PathList *end = table->rows + table->row_count;
  int columns = 0;
  for (const PathList *row = table->rows; row < end; row++)
    columns = MAX(columns, row->count);
  int *widths = NEW(int, columns);
  for (const PathList *row = table->rows; row < end; row++)
    for (int k = 0; k < row->count - 1; k++) /* so a short row may end in a remark */
      widths[k] = MAX(widths[k], width_of(row->of[k]));
  for (const PathList *row = table->rows; row < end; row++) {
    for (int k = 0, indent = 2; k < row->count; k++) {
      fprintf(out, "%*s%s", indent, "", row->of[k]);
      indent = widths[k] - width_of(row->of[k]) + COLUMN_GAP;
    }
    fputc('\n', out);
  }
  free(widths);
}

void sheet_print(FILE *out, const Sheet *sheet) {
  for (const Table *table = sheet->first; table; table = table->next) {
    fprintf(out, "\n%s\n", table->title);
    if (table->row_count > 0)
      print_rows(out, table);
    for (int k = 0; k < table->notes.count; k++)
      fprintf(out, "  %s\n", table->notes.of[k]);
  }
}
