#include "report/plot.h"
#include "base/base.h"
#include "store/folder.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Okabe and Ito's, which stay apart for the colour-blind. */
static const char *const COLOURS[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#7f7f7f", "#8b4513"};
static const int MARKS[] = {7, 5, 9, 13, 11, 6, 4, 8, 12};
enum { LARGEST_PICTURE = 128, LEGEND_LINE = 18 };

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

static Plot *start(Gallery *gallery, const char *name) {
  Plot *plot = NEW(Plot, 1);
  plot->section = gallery->section;
  append(plot->name, sizeof plot->name, "%s", name);
  buffer_open(&plot->settings);
  buffer_open(&plot->commands);
  buffer_open(&plot->data);
  gallery->last = *(gallery->last ? &gallery->last->next : &gallery->first) = plot;
  return plot;
}

Plot *plot_add(Gallery *gallery, const char *name, const char *x_label, const char *y_label,
               Scales scales) {
  Plot *plot = start(gallery, name);
  FILE *out = plot->settings.file;
  plot->scales = scales;
  plot->lowest = plot->highest = plot->bottom = plot->top = NAN;
  fprintf(out, "set xlabel %s.\"\\n\"\nset ylabel %s\n", quoted(x_label).text,
          quoted(y_label).text);
  fputs("set key below horizontal Left reverse samplen 2 width 1\nset grid linecolor '#dddddd' "
        "dashtype solid\nset bars 0.6\nset format '%g'\n",
        out);
  if (scales & (LOG_X | SIZES_X))
    fprintf(out, "set logscale x %d\n", scales & SIZES_X ? 2 : 10);
  else
    fputs("set autoscale xfix\nset offsets graph 0.02, graph 0.02, 0, 0\n", out);
  fputs("set pointintervalbox 0\n", out);
  fputs("# x, y, error\n", plot->data.file);
  return plot;
}

void plot_caption(Plot *plot, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(plot->caption, sizeof plot->caption, format, arguments);
  va_end(arguments);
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
  *plot->waiting = '\0';
  append(plot->waiting, sizeof plot->waiting, "using %s %s '%s' ", styles[style],
         style == STYLE_BAND ? "fillcolor" : "linecolor",
         colour == BLACK ? "black" : COLOURS[own % COUNT_OF(COLOURS)]);
  if (style <= STYLE_JOINED_POINTS)
    append(plot->waiting, sizeof plot->waiting, "pointtype %d pointsize 0.5 ",
           MARKS[own % COUNT_OF(MARKS)]);
  append(plot->waiting, sizeof plot->waiting, label && *label ? "title %s" : "notitle",
         quoted(label ? label : "").text);
}

void plot_point(Plot *plot, double x, Estimate y) {
  if (!isfinite(x + y.value + y.error) || (plot->scales & LOG_Y && 0.85 * y.value <= y.error) ||
      (plot->scales & LOG_X && x <= 0)) {

    plot->is_broken = true;
    return;
  }
  if (*plot->waiting) {
    fprintf(plot->commands.file, "%s'%s.dat' index %d %s",
            plot->series_count ? ", \\\n  " : "plot ", plot->name, plot->series_count,
            plot->waiting);
    fputs(plot->series_count++ ? "\n\n" : "", plot->data.file);
    plot->label_count += strstr(plot->waiting, " title '") != NULL;
    *plot->waiting = '\0';
  } else if (plot->is_broken) {
    fputc('\n', plot->data.file);
  }
  fprintf(plot->data.file, "%.12g %.12g %.4g\n", x, y.value, y.error);
  plot->is_broken = false;
  plot->lowest = fmin(plot->lowest, x);
  plot->highest = fmax(plot->highest, x);
  plot->bottom = fmin(plot->bottom, y.value);
  plot->top = fmax(plot->top, y.value);
}

void plot_value(Plot *plot, double x, double y) {
  plot_point(plot, x, (Estimate){y, 0});
}

Plot *plot_add_lattice(Gallery *gallery, const char *name, int L, int states, const float *sites) {
  Plot *plot = start(gallery, name);
  const int stride = CEIL_DIV(L, LARGEST_PICTURE);
  double largest = 0;
  for (int y = 0; y < L; y += stride) {
    for (int x = 0; x < L; x += stride) {
      fprintf(plot->data.file, "%.3g%c", sites[y * L + x], x + stride < L ? ' ' : '\n');
      largest = fmax(largest, fabsf(sites[y * L + x]));
    }
  }
  fputs("set size ratio -1\nunset tics\nset autoscale fix\nset yrange [*:*] reverse\nset cbtics\n",
        plot->settings.file);
  if (states)
    fprintf(plot->settings.file,
            "set palette model HSV functions 0.9 * gray, 0.65, 0.9\nset palette maxcolors %d\nset "
            "cbrange [0.5:%d.5]\nset cbtics %d\n",
            states, states, CEIL_DIV(states, 6));
  else
    fprintf(plot->settings.file,
            "set palette defined (0 '#0072b2', 1 'white', 2 '#d55e00')\nset cbrange [%g:%g]\n",
            -largest, largest);
  fprintf(plot->commands.file, "plot '%s.dat' matrix with image notitle", name);
  plot->series_count = 1;
  plot->is_picture = true;
  return plot;
}

static bool save(Plot *plot, const char *folder, LanesError *error) {
  if (plot->scales & LOG_Y &&
      plot->top > 10 * plot->bottom) /* under a decade would have too few labels */
    fputs("set logscale y\n", plot->settings.file);
  else if (!plot->is_picture)
    fputs("set format y '%.8g'\n", plot->settings.file);
  if (plot->scales & (LOG_X | SIZES_X))
    fprintf(plot->settings.file, "set xrange [%g:%g]\n", plot->lowest / 1.15, plot->highest * 1.15);
  fflush(plot->settings.file);
  fflush(plot->commands.file);
  fflush(plot->data.file);
  char *script = text_of(
      "# %s\n# Run in this folder: gnuplot %s.gp\nset encoding utf8\nset terminal svg size %d,%d "
      "font 'sans-serif,13' noenhanced background 'white'\nset output '%s.svg'\n%s%s\n",
      quoted(plot->caption).text, plot->name, plot->is_picture ? 280 : 560,
      plot->is_picture ? 230 : 360 + LEGEND_LINE * CEIL_DIV(plot->label_count, 2), plot->name,
      plot->settings.text, plot->commands.text);
  const bool ok =
      folder_write_text(path_of("%s/%s.dat", folder, plot->name).text, plot->data.text, error) &&
      folder_write_text(path_of("%s/%s.gp", folder, plot->name).text, script, error);
  free(script);
  return ok;
}

/* With no shell, and without the user's own settings. False if it cannot be started. */
static bool run_gnuplot(const char *folder, const char *name) {
  enum { NOT_STARTED = 127 };
  Path script = path_of("%s.gp", name);
  const pid_t child = fork();
  if (child == 0) {
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO); /* it warns of flat data */
    if (chdir(folder) == 0)
      execvp("gnuplot", (char *[]){"gnuplot", "-d", script.text, NULL});
    _exit(NOT_STARTED);
  }
  int status = 0;
  const bool ended = child > 0 && waitpid(child, &status, 0) == child;
  if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_STARTED)
    return false;
  if (!ended || status != 0) {
    fprintf(stderr, "note: gnuplot could not draw %s\n", name);
    unlink(path_of("%s/%s.svg", folder, name).text);
  }
  return true;
}

bool gallery_draw(Gallery *gallery, const char *folder, bool *drawn, LanesError *error) {
  *drawn = true;
  for (Plot *plot = gallery->first; plot; plot = plot->next) {
    if (plot->series_count > 0 && !save(plot, folder, error))
      return false;
    *drawn = *drawn && (plot->series_count == 0 || run_gnuplot(folder, plot->name));
  }
  return true;
}

void gallery_release(Gallery *gallery) {
  for (Plot *plot = gallery->first, *next = NULL; plot; plot = next) {
    next = plot->next;
    buffer_release(&plot->settings);
    buffer_release(&plot->commands);
    buffer_release(&plot->data);
    free(plot);
  }
}
