/* Tables as rows of text, which the terminal and the report both show. */
#ifndef LANES_OUTPUT_SHEET_H
#define LANES_OUTPUT_SHEET_H

#include "store/scan_folder.h"

#include <stdio.h>

typedef struct Table {
  char *title;
  PathList *rows; /* of cells; the first holds the headings */
  int row_count;
  PathList notes; /* lines that follow the rows */
  struct Table *next;
} Table;

/* Tables in order. Starts zeroed. */
typedef struct {
  Table *first, *last;
} Sheet;

__attribute__((format(printf, 2, 3))) Table *sheet_add(Sheet *sheet, const char *title_format, ...);
void sheet_release(Sheet *sheet);

/* Starts a row with these cells. */
#define TABLE_ROW(table, ...) table_add_row(table, (const char *[]){__VA_ARGS__, NULL})
void table_add_row(Table *table, const char *const *cells);
/* At the end of the last row. */
void table_add_cell(Table *table, const char *text);

/* For the terminal, with each column as wide as its widest cell. */
void sheet_print(FILE *out, const Sheet *sheet);

#endif
