/* Plots as data and gnuplot scripts. */
#ifndef LANES_OUTPUT_REPORT_PLOT_H
#define LANES_OUTPUT_REPORT_PLOT_H

#include "measure/observables.h"
#include "store/scan_folder.h"

#include <stdio.h>

/* Text that grows; `text` is valid after fflush. It must stay where it was opened. */
typedef struct {
  FILE *file;
  char *text;
  size_t size;
} Buffer;

void buffer_open(Buffer *buffer);
void buffer_release(Buffer *buffer);

typedef enum {
  STYLE_POINTS,
  STYLE_JOINED_POINTS,
  STYLE_LINE,
  STYLE_DASHED,
  STYLE_BAND,
  STYLE_STEPS
} Style;

typedef enum {
  AXES_LINEAR = 0,
  LOG_X = 1,
  LOG_Y = 2,
  SIZES_X = 4,      /* powers of two */
  UPPER_LIMITS = 8, /* with LOG_Y, a point that may be zero is drawn two errors up */
  WHOLE_X = 16,     /* no labels between whole numbers */
} Scales;

/* The colour of exact values. */
enum { BLACK = -1 };

typedef struct Plot {
  const char *section; /* of the page */
  char name[128], caption[512];
  PathList notes;
  Buffer settings, commands, data;
  Buffer limits, doubts; /* rows that follow the series in `data` */
  Scales scales;
  int series_count, label_count, longest_label, too_small_count;
  double lowest, highest, bottom, top; /* of x, and of y */
  int width, height;                   /* in pixels, without the notes and the legend */
  bool has_axes, is_broken;            /* the second: by a point that was left out */
  /* The series in hand enters the script with its first point, so an empty one leaves no trace. */
  char waiting[1024], label[200];
  int colour;
  bool has_marks;
  struct Plot *next;
} Plot;

typedef struct {
  Plot *first, *last;
  const char *section; /* that new plots go to */
} Gallery;

/* `name` becomes that of its files. The caller writes all of a blank one, and sets its size. Its
 * script knows the drawing's `width` and `height`. */
Plot *plot_add_blank(Gallery *gallery, const char *name);
Plot *plot_add(Gallery *gallery, const char *name, const char *x_label, const char *y_label,
               Scales scales);
__attribute__((format(printf, 2, 3))) void plot_caption(Plot *plot, const char *format, ...);
/* A line of up to 65 characters above the plot, which a saved drawing keeps, unlike the caption. */
__attribute__((format(printf, 2, 3))) void plot_note(Plot *plot, const char *format, ...);
/* `label` may be any text, or NULL. Series of one colour belong together. */
void plot_series(Plot *plot, const char *label, Style style, int colour);
/* Gives the height at which it is drawn. What the axes cannot show breaks a line, and gives NaN. */
double plot_point(Plot *plot, double x, Estimate y);
/* Crosses out the point of an unreliable run. */
void plot_doubt(Plot *plot, double x, double y);
void plot_value(Plot *plot, double x, double y);

/* Call once, after the last point. Completes `data`, and gives the script; release it with free().
 */
char *plot_finish(Plot *plot);
void gallery_release(Gallery *gallery);

#endif
