#include "output/report/plot.h"
#include "base/base.h"
#include "store/folder.h"

#include <stdarg.h>
#include <string.h>

/* Okabe and Ito's, which stay apart for the colour-blind. */
static const int COLOURS[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                              0xe69f00, 0x56b4e9, 0x7f7f7f, 0x8b4513};
/* Hollow, so that points which coincide do not hide each other. */
static const int MARKS[] = {6, 4, 8, 12, 14};
/* Of the range of an axis, at each end. */
static const double MARGIN = 0.04;
enum { WIDTH = 560, HEIGHT = 360, TEXT_LINE = 20 }; /* pixels */
enum { LEGEND_WIDTH = 52, LEGEND_SAMPLE = 7 };      /* characters */

void buffer_open(Buffer *buffer) {
  buffer->file = open_memstream(&buffer->text, &buffer->size);
}

void buffer_release(Buffer *buffer) {
  fclose(buffer->file);
  free(buffer->text);
}

/* Between single quotes gnuplot substitutes nothing. It cannot take every doubled quote. */
static Path quoted(const char *text) {
  Path result = {"'"};
  for (int i = 0; text[i] && i < 200; i++)
    append(result.text, sizeof result.text, text[i] == '\'' ? "’" : "%c",
           (unsigned char)text[i] < ' ' ? ' ' : text[i]);
  append(result.text, sizeof result.text, "'");
  return result;
}

Plot *plot_add_blank(Gallery *gallery, const char *name) {
  Plot *plot = NEW(Plot, 1);
  plot->section = gallery->section;
  append(plot->name, sizeof plot->name, "%s", name);
  buffer_open(&plot->settings);
  buffer_open(&plot->commands);
  buffer_open(&plot->data);
  buffer_open(&plot->limits);
  buffer_open(&plot->doubts);
  gallery->last = *(gallery->last ? &gallery->last->next : &gallery->first) = plot;
  return plot;
}

Plot *plot_add(Gallery *gallery, const char *name, const char *x_label, const char *y_label,
               Scales scales) {
  Plot *plot = plot_add_blank(gallery, name);
  FILE *out = plot->settings.file;
  plot->has_axes = true;
  plot->width = WIDTH;
  plot->height = HEIGHT;
  plot->scales = scales;
  plot->lowest = plot->highest = plot->bottom = plot->top = NAN;
  fprintf(out, "set xlabel %s.\"\\n\"\nset ylabel %s\n", quoted(x_label).text,
          quoted(y_label).text);
  fputs("set key below horizontal Left reverse samplen 2 width 1\nset grid linecolor '#dddddd' "
        "dashtype solid\nset bars 0.6\nset format '%g'\n",
        out);
  /* Shrinks the white disc behind each point with an error bar. To gnuplot 5.4 a size of 0 means 1,
   * and one that rounds to 0 gives an SVG that librsvg refuses. */
  fputs("set pointintervalbox 0.01\n", out);
  fputs("# x, y, error\n", plot->data.file);
  return plot;
}

void plot_caption(Plot *plot, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(plot->caption, sizeof plot->caption, format, arguments);
  va_end(arguments);
}

void plot_note(Plot *plot, const char *format, ...) {
  Path note;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note.text, sizeof note.text, format, arguments);
  va_end(arguments);
  path_list_add(&plot->notes, note.text);
}

void plot_series(Plot *plot, const char *label, Style style, int colour) {
  static const char *const styles[] = {
      "1:2:3 with yerrorbars",
      "1:2:3 with yerrorlines",
      "1:2 with lines linewidth 1.2",
      "1:2 with lines dashtype 2",
      "1:($2-$3):($2+$3) with filledcurves fillstyle transparent solid 0.35 noborder",
      "1:2 with histeps linewidth 1.5"};
  const int own = MAX(colour, 0);
  plot->has_marks = style <= STYLE_JOINED_POINTS;
  plot->colour = colour == BLACK ? 0 : COLOURS[own % COUNT_OF(COLOURS)];
  snprintf(plot->label, sizeof plot->label, "%s", label ? label : "");
  *plot->waiting = '\0';
  append(plot->waiting, sizeof plot->waiting, "using %s %s '#%06x' ", styles[style],
         style == STYLE_BAND ? "fillcolor" : "linecolor", plot->colour);
  if (plot->has_marks)
    append(plot->waiting, sizeof plot->waiting, "pointtype %d pointsize %g ",
           MARKS[own % COUNT_OF(MARKS)], style == STYLE_POINTS ? 0.75 : 0.6);
  append(plot->waiting, sizeof plot->waiting, label && *label ? "title %s" : "notitle",
         quoted(label ? label : "").text);
}

static void begin_series(Plot *plot) {
  fprintf(plot->commands.file, "%s'%s.dat' index %d %s", plot->series_count ? ", \\\n  " : "plot ",
          plot->name, plot->series_count, plot->waiting);
  fputs(plot->series_count++ ? "\n\n" : "", plot->data.file);
  *plot->waiting = '\0';
}

static void count_label(Plot *plot, const char *label) {
  plot->label_count += *label != '\0';
  plot->longest_label = MAX(plot->longest_label, (int)strlen(label));
}

/* A row of the series in hand, and room for it on the axes. */
static void add_row(Plot *plot, double x, Estimate y) {
  if (*plot->waiting) {
    begin_series(plot);
    count_label(plot, plot->label);
  } else if (plot->is_broken) {
    fputc('\n', plot->data.file);
  }
  fprintf(plot->data.file, "%.12g %.12g %.4g\n", x, y.value, y.error);
  plot->is_broken = isnan(y.value);
  plot->lowest = fmin(plot->lowest, x);
  plot->highest = fmax(plot->highest, x);
  plot->bottom = fmin(plot->bottom, y.value - y.error);
  plot->top = fmax(plot->top, y.value + y.error);
}

/* Its series gets an empty row, and so a place in the legend. */
static double add_limit(Plot *plot, double x, Estimate y) {
  const double limit = fmax(y.value, 0) + 2 * y.error;
  add_row(plot, x, (Estimate){NAN, NAN});
  fprintf(plot->limits.file, "%.12g %.4g %d\n", x, limit, plot->colour);
  plot->bottom = fmin(plot->bottom, limit);
  plot->top = fmax(plot->top, limit);
  return limit;
}

double plot_point(Plot *plot, double x, Estimate y) {
  const bool exists = isfinite(x + y.value + y.error) && !(plot->scales & LOG_X && x <= 0);
  if (exists && (!(plot->scales & LOG_Y) || y.error < 0.85 * y.value)) {
    add_row(plot, x, y);
    return y.value;
  }
  if (exists && plot->has_marks && plot->scales & UPPER_LIMITS && y.error > 0)
    return add_limit(plot, x, y);
  plot->too_small_count += exists && plot->has_marks && (y.value != 0 || y.error != 0);
  plot->is_broken = true;
  return NAN;
}

void plot_doubt(Plot *plot, double x, double y) {
  if (isfinite(y))
    fprintf(plot->doubts.file, "%.12g %.12g\n", x, y);
}

void plot_value(Plot *plot, double x, double y) {
  plot_point(plot, x, (Estimate){y, 0});
}

/* The two kinds of sign that stand among the points, each with its line in the legend. */
static void add_signs(Plot *plot, Buffer *signs, const char *style, const char *label) {
  fflush(signs->file);
  if (signs->size == 0)
    return;
  append(plot->waiting, sizeof plot->waiting, "using %s title '%s'", style, label);
  begin_series(plot);
  fprintf(plot->data.file, "# %s\n%s", label, signs->text);
  count_label(plot, label);
}

/* gnuplot labels only the powers of the base, of which a short axis may hold one. */
static void set_log_axis(FILE *out, char axis, int base, double low, double high) {
  fprintf(out, "set logscale %c %d\nset %crange [%g:%g]\n", axis, base, axis, low, high);
  if (high > (base == 2 ? 40 : 300) * low)
    return;
  for (int k = (int)floor(log(low) / log(base)); pow(base, k) < high; k++) {
    const double power = pow(base, k);
    if (base == 10)
      fprintf(out, "set %ctics add (%g, %g)\n", axis, 2 * power, 5 * power);
    else if (power >= 2)
      fprintf(out, "set %ctics add (%g)\n", axis, 1.5 * power);
  }
}

static void set_linear_axis(FILE *out, char axis, double low, double high) {
  const double margin = MARGIN * (high - low);
  fprintf(out, "set format %c '%%.8g'\n", axis);
  if (margin > 1e-9 * fabs(high))
    fprintf(out, "set %crange [%.12g:%.12g]\n", axis, low - margin, high + margin);
}

static void set_axes(Plot *plot) {
  FILE *out = plot->settings.file;
  if (plot->scales & (LOG_X | SIZES_X))
    set_log_axis(out, 'x', plot->scales & SIZES_X ? 2 : 10, plot->lowest / 1.15,
                 plot->highest * 1.15);
  else
    set_linear_axis(out, 'x', plot->lowest, plot->highest);
  if (plot->scales & WHOLE_X && plot->highest - plot->lowest < 8)
    fputs("set xtics 1\n", out);
  const double span = plot->top / plot->bottom;
  if (plot->scales & LOG_Y && span > 10)
    set_log_axis(out, 'y', 10, plot->bottom / pow(span, MARGIN), plot->top * pow(span, MARGIN));
  else
    set_linear_axis(out, 'y', plot->bottom, plot->top);
}

static void set_notes(Plot *plot) {
  for (int k = 0; k < plot->notes.count; k++)
    fprintf(plot->settings.file, "%s%s", k ? ".\"\\n\"." : "set title ",
            quoted(plot->notes.of[k]).text);
  fputs(plot->notes.count ? " font ',12' textcolor '#555555' offset 0,-0.5\n" : "",
        plot->settings.file);
}

char *plot_finish(Plot *plot) {
  *plot->waiting = '\0';
  /* The legend gets a black sign of its own, or it would have the colour of the last series. */
  add_signs(plot, &plot->limits,
            "1:2:3 with points pointtype 11 pointsize 0.9 linecolor rgb variable notitle, "
            "NaN with points pointtype 11 pointsize 0.9 linecolor 'black'",
            "upper limit");
  add_signs(plot, &plot->doubts, "1:2 with points pointtype 2 pointsize 1.5 linecolor '#b3261e'",
            "unreliable run");
  if (plot->too_small_count > 0)
    plot_note(plot, "Not shown: %d point%s that may be zero or less.", plot->too_small_count,
              plot->too_small_count > 1 ? "s" : "");
  if (plot->has_axes)
    set_axes(plot);
  set_notes(plot);
  fflush(plot->settings.file);
  fflush(plot->commands.file);
  fflush(plot->data.file);
  const int columns = MAX(LEGEND_WIDTH / (plot->longest_label + LEGEND_SAMPLE), 1);
  const int lines = CEIL_DIV(plot->label_count, columns) + plot->notes.count;
  return text_of("# %s\n# Run in this folder: gnuplot %s.gp\nset encoding utf8\nwidth = %d\nheight "
                 "= %d\nset terminal svg size width,height "
                 "font 'sans-serif,13' noenhanced background 'white'\nset output '%s.svg'\n%s%s\n",
                 quoted(plot->caption).text, plot->name, plot->width,
                 plot->height + TEXT_LINE * lines, plot->name, plot->settings.text,
                 plot->commands.text);
}

void gallery_release(Gallery *gallery) {
  for (Plot *plot = gallery->first, *next = NULL; plot; plot = next) {
    next = plot->next;
    buffer_release(&plot->settings);
    buffer_release(&plot->commands);
    buffer_release(&plot->data);
    buffer_release(&plot->limits);
    buffer_release(&plot->doubts);
    path_list_release(&plot->notes);
    free(plot);
  }
}
