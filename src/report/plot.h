/* Plots as data and gnuplot scripts. */
#ifndef LANES_REPORT_PLOT_H
#define LANES_REPORT_PLOT_H

#include "lanes/error.h"
#include "stats/observables.h"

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

typedef enum { AXES_LINEAR = 0, LOG_X = 1, LOG_Y = 2, SIZES_X = 4 /* powers of two */ } Scales;

/* The colour of exact values. */
enum { BLACK = -1 };

typedef struct Plot {
  const char *section; /* of the page */
  char name[64], caption[512];
  const char *remark; /* follows the caption; may be NULL */
  Buffer settings, commands, data;
  Scales scales;
  int series_count, label_count;
  double lowest, highest, bottom, top; /* of x, and of y */
  bool is_picture, is_broken;          /* the second: by a point that was left out */
  /* The series in hand enters the script with its first point, so an empty one leaves no trace. */
  char waiting[1024];
  struct Plot *next;
} Plot;

typedef struct {
  Plot *first, *last;
  const char *section; /* that new plots go to */
} Gallery;

/* `name` becomes that of its files. */
Plot *plot_add(Gallery *gallery, const char *name, const char *x_label, const char *y_label,
               Scales scales);
__attribute__((format(printf, 2, 3))) void plot_caption(Plot *plot, const char *format, ...);
/* `label` may be any text, or NULL. Series of one colour belong together. */
void plot_series(Plot *plot, const char *label, Style style, int colour);
/* What the axes cannot show is left out, and breaks a line. */
void plot_point(Plot *plot, double x, Estimate y);
void plot_value(Plot *plot, double x, double y);

/* A configuration. With `states` its values are colours from 1; otherwise they lie about 0. */
Plot *plot_add_lattice(Gallery *gallery, const char *name, int L, int states, const float *sites);

/* Writes NAME.dat and NAME.gp into `folder` for each plot that has data, and has gnuplot draw
 * NAME.svg. */
bool gallery_draw(Gallery *gallery, const char *folder, bool *drawn, LanesError *error);
void gallery_release(Gallery *gallery);

#endif
