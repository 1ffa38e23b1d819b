#include "output/report/picture.h"

enum { MOST_CELLS = 128, MOST_SLICES = 4, MOST_VALUES_NAMED = 6 };
/* Up to so many cells each is a square of its own, since viewers blur a small image. */
enum { LARGEST_MOSAIC = 1024 };
/* In pixels: the longer side of a slice, the least for its shorter one, and what surrounds it. */
enum { PLANE_SIDE = 200, SLICE_SIDE = 110, STRIP_SIDE = 440, THINNEST = 24 };
enum { EDGE = 14, TITLE = 20, BAR = 80, BAR_WIDTH = 12, LOWEST_BAR = 60 };

/* Where the slices lie. The last three are in pixels. */
typedef struct {
  int stride[2], cells[2]; /* along x and y */
  int slices, columns, rows;
  double width, height, title; /* of one slice, and above it */
} Frame;

static Frame frame_of(const Lattice *lattice) {
  const int *side = lattice->side, longest = MAX(side[0], side[1]);
  Frame frame = {.slices = MIN(side[2], MOST_SLICES)};
  for (int axis = 0; axis < 2; axis++) {
    frame.stride[axis] = CEIL_DIV(side[axis], MOST_CELLS);
    frame.cells[axis] = MAX(CEIL_DIV(side[axis], frame.stride[axis]), 2); /* gnuplot's least */
  }
  const bool is_long = side[0] >= 3 * side[1], is_box = frame.slices > 1;
  const double scale = (is_long ? STRIP_SIDE : is_box ? SLICE_SIDE : PLANE_SIDE) / (double)longest;
  frame.columns = is_box && !is_long ? 2 : 1;
  frame.rows = CEIL_DIV(frame.slices, frame.columns);
  frame.width = fmax(scale * side[0], is_box ? 2 * THINNEST : THINNEST);
  frame.height = fmax(scale * side[1], THINNEST);

  frame.title = is_box ? TITLE : 0;
  return frame;
}

/* Returns the largest size of a value. */
static double write_slice(FILE *out, const Frame *frame, const Lattice *lattice, int z,
                          const float *sites) {
  double largest = 0;
  for (int row = 0; row < frame->cells[1]; row++) {
    for (int cell = 0; cell < frame->cells[0]; cell++) {
      const Offset place = {
          {cell * frame->stride[0], row * frame->stride[1] % lattice->side[1], z}};
      const float value = sites[lattice_site_at(lattice, place)];
      fprintf(out, "%.7g%c", value, cell + 1 < frame->cells[0] ? ' ' : '\n');
      largest = fmax(largest, fabsf(value));
    }
  }
  return largest;
}

/* The axes count pixels from the top left. */
static void place_slice(Plot *plot, const Frame *frame, int slice, int z) {
  const int row = slice / frame->columns;
  const double left = slice % frame->columns * (frame->width + EDGE),
               top = row * (frame->height + frame->title) + frame->title;
  if (frame->slices > 1)
    fprintf(plot->settings.file, "set label 'z = %d' at %g,%g font ',12'\n", z, left,
            top - frame->title / 2);
  fprintf(plot->commands.file,
          "%s'%s.dat' index %d matrix using (%g+($1+0.5)*%.9g):(%g+($2+0.5)*%.9g):(shade($3)) "
          "with image %snotitle",
          slice ? ", \\\n  " : "plot ", plot->name, slice, left, frame->width / frame->cells[0],
          top, frame->height / frame->cells[1],
          frame->cells[0] * frame->cells[1] <= LARGEST_MOSAIC ? "pixels " : "");
}

/* Each value gets a shade of its own by its rank, however near it lies to the next. */
static void set_ranks(FILE *out, const SiteValues *values) {
  const int count = values->count;
  const bool falls = values->of[0] > values->of[1];
  double rising[MAX_VALUES] = {0};
  for (int c = 0; c < count; c++)
    rising[c] = values->of[falls ? count - 1 - c : c];
  fputs("shade(s) = 0", out);
  for (int c = 1; c < count; c++)
    fprintf(out, " + (s > %.9g)", (rising[c - 1] + rising[c]) / 2);
  fprintf(out, "\nset palette maxcolors %d\nset cbrange [-0.5:%g]\nset cbtics (", count,
          count - 0.5);
  for (int c = 0; c < count; c += CEIL_DIV(count, MOST_VALUES_NAMED))
    fprintf(out, "%s'%.4g' %d", c ? ", " : "", rising[c], c);
  fputs(") scale 0\n", out);
}

static void set_shades(FILE *out, const Model *model, double largest) {
  if (model->sites == SITES_COLOURS)
    fprintf(out, "set palette model HSV functions %g * gray, 0.65, 0.9\n",
            1 - 1.0 / model->values.count);
  else
    fputs("set palette defined (0 '#0072b2', 1 '#eeeeee', 2 '#d55e00')\n", out);
  if (model_is_field(model))
    fprintf(out, "shade(s) = s\nset cbrange [%g:%g]\nset cbtics ('%.2g' %g, 0, '%.2g' %g)\n",
            -largest, largest, -largest, -largest, largest, largest);
  else
    set_ranks(out, &model->values);
}

/* Fixes the drawing's size, so that the slices keep their shape. */
static void set_frame(Plot *plot, const Frame *frame) {
  const double width = frame->columns * (frame->width + EDGE) - EDGE,
               height = frame->rows * (frame->height + frame->title),
               room = fmax(height, LOWEST_BAR);
  const double left = EDGE + fmax(PLANE_SIDE - width, 0) / 2; /* a note is centred above it */
  plot->width = MAX((int)width, PLANE_SIDE) + EDGE + BAR;
  plot->height = (int)room + 2 * EDGE;
  FILE *out = plot->settings.file;
  fprintf(out, "unset border\nunset xtics\nunset ytics\nset xrange [0:%g]\nset yrange [%g:%g]\n",
          width, (height + room) / 2, (height - room) / 2);
  fprintf(out, "set lmargin at screen %.1f/width\nset rmargin at screen %.1f/width\n", left,
          left + width);
  fprintf(out, "set bmargin at screen %d./height\nset tmargin at screen %.1f/height\n", EDGE,
          EDGE + room);
  fprintf(out, "set colorbox user origin %.1f/width,%d./height size %d./width,%.1f/height\n",
          left + width + EDGE, EDGE, BAR_WIDTH, room);
}

Plot *picture_add(Gallery *gallery, const char *name, const Model *model, const float *sites) {
  const Lattice *lattice = &model->lattice;
  const Frame frame = frame_of(lattice);
  Plot *plot = plot_add_blank(gallery, name);
  double largest = 0;
  for (int slice = 0; slice < frame.slices; slice++) {
    const int z = slice * lattice->side[2] / frame.slices;
    fputs(slice ? "\n\n" : "", plot->data.file);
    largest = fmax(largest, write_slice(plot->data.file, &frame, lattice, z, sites));
    place_slice(plot, &frame, slice, z);
  }
  set_shades(plot->settings.file, model, largest);
  set_frame(plot, &frame);
  plot->series_count = frame.slices;
  return plot;
}
