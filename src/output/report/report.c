/* The page: one file, with no scripts and nothing to fetch. */
#include "output/report/report.h"
#include "base/version.h"
#include "output/number_text.h"
#include "output/report/draw.h"
#include "output/report/plots.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_DRAWING = 1 << 24 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'\">\n"
    "<title>LANES report</title>\n<style>\n"
    "body { font: 15px/1.45 sans-serif; color: #222; max-width: 1180px; margin: 2em auto; padding: "
    "0 1em }\n"
    "h2 { border-bottom: 1px solid #ccc; margin-top: 1.6em }\n"
    "h3 { font-size: 1em; margin: 1.4em 0 0.4em } details { margin: 0.6em 0 }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; "
    "overflow-x: auto }\n"
    "th, td { padding: 0.2em 0.8em; text-align: left; border-bottom: 1px solid #e4e4e4; "
    "white-space: nowrap }\n"
    "td[colspan] { white-space: normal }\n"
    "pre { background: #f6f6f6; padding: 0.8em; overflow-x: auto; font-size: 13px }\n"
    "figure { display: inline-table; vertical-align: top; margin: 0.4em 0.4em 1em 0 }\n"
    "figcaption { display: table-caption; caption-side: bottom; font-size: 13px; color: #555; "
    "padding: 0 1.5em }\n"
    "img { max-width: 92vw } .ok { color: #00795a } .unreliable { color: #b3261e; font-weight: "
    "bold }\n"
    "</style>\n<h1>LANES report</h1>\n";

/* `before` and `after` are markup, and `text` is not. */
static void put(FILE *out, const char *before, const char *text, const char *after) {
  fputs(before, out);
  for (; *text; text++)
    fprintf(out, strchr("&<>\"'", *text) ? "&#%d;" : "%c", *text);
  fputs(after, out);
}

static void put_summary_row(FILE *out, const Results *run, const char *label, const int *columns,
                            int count) {
  put(out, "<tr><td>", label, "");
  fputs(run->verdict.count ? "<td class=\"unreliable\">unreliable" : "<td class=\"ok\">ok", out);
  put(out, "<td>",
      job_has_net(&run->job) ? path_of("%.3g", weights_ess(&run->plain_weights)).text : "", "");
  for (int k = 0; run->shows_estimates && k < count; k++)
    put(out, "<td>", estimate_text(results_quantity(run, columns[k]).best).text, "");
  for (int k = 0; k < run->verdict.count; k++) {
    fprintf(out, "\n<tr><td><td colspan=\"%d\">", count + 2);
    put(out, "", run->verdict.reasons[k], "");
  }
  fputc('\n', out);
}

static void put_summary(FILE *out, const Analysis *analysis, const Axes *axes) {
  enum { COUNT = 1 + OBSERVABLE_COUNT };
  int columns[COUNT] = {QUANTITY_LOG_Z}, unreliable = 0;
  for (int k = 1; k < COUNT; k++)
    columns[k] = QUANTITY_OBSERVABLES + k - 1;
  for (int i = 0; i < analysis->count; i++)
    unreliable += analysis->runs[i].verdict.count > 0;
  fputs("<h2>Verdict and results</h2>\n", out);
  for (int i = 0; i < analysis->left_out->count; i++)
    put(out, "<p class=\"unreliable\">Left out: ", analysis->left_out->of[i], ".</p>\n");
  if (unreliable)
    fprintf(out, "<p class=\"unreliable\">Unreliable: %d of %d run(s).</p>\n", unreliable,
            analysis->count);
  else
    fputs(analysis->count > 1 ? "<p class=\"ok\">Every run shown is ok.</p>\n"
                              : "<p class=\"ok\">The run shown is ok.</p>\n",
          out);
  put(out, "<p>", analysis->count > 1 ? "The first is " : "", "");
  put(out, "", model_text(&axes->runs[0]->job.model).text,
      ". Brackets hold one standard error in the last digits. All but ln Z is per site.</p>\n");
  fputs("<table>\n<tr><th>run<th>verdict<th>ESS", out);
  for (int k = 0; k < COUNT; k++)
    put(out, "<th>", results_quantity(analysis->runs, columns[k]).label, "");
  for (int i = 0; i < analysis->count; i++) {
    const Results *run = axes->runs[i];
    const Path label = axes_label(axes, run, NULL);
    put_summary_row(out, run, *label.text ? label.text : run->path, columns, COUNT);
  }
  fputs("</table>\n", out);
}

static void put_table(FILE *out, const Table *table) {
  put(out, "<h3>", table->title, "</h3>\n<table>\n");
  for (int row = 0; row < table->row_count; row++) {
    fputs("<tr>", out);
    for (int k = 0; k < table->rows[row].count; k++)
      put(out, row ? "<td>" : "<th>", table->rows[row].of[k], "");
    fputc('\n', out);
  }
  fputs("</table>\n", out);
  for (int k = 0; k < table->notes.count; k++)
    put(out, "<p>", table->notes.of[k], "</p>\n");
}

static void put_together(FILE *out, const Analysis *analysis) {
  Sheet sheet = combined_tables(analysis);
  fputs(sheet.first ? "<h2>Runs together</h2>\n" : "", out);
  for (const Table *table = sheet.first; table; table = table->next)
    put_table(out, table);
  sheet_release(&sheet);
}

static void put_runs_in_full(FILE *out, const Analysis *analysis) {
  fputs(analysis->count > 1 ? "<details><summary>Each run in full</summary>\n" : "", out);
  for (int i = 0; i < analysis->count; i++) {
    Buffer buffer;
    buffer_open(&buffer);
    print_table(buffer.file, &analysis->runs[i], analysis->options);
    fflush(buffer.file);
    put(out, "<pre>", buffer.text, "</pre>\n");
    buffer_release(&buffer);
  }
  fputs(analysis->count > 1 ? "</details>\n" : "", out);
}

static void put_address(FILE *out, const char *text) {
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    fprintf(out, isalnum(*c) || strchr(" .,-=:/()", *c) ? "%c" : "%%%02X", *c);
}

/* As images, in which a browser runs nothing. */
static void put_plots(FILE *out, const Gallery *gallery, const char *folder) {
  const char *section = "";
  for (const Plot *plot = gallery->first; plot; plot = plot->next) {
    size_t length = 0;
    char *drawing = plot->series_count
                        ? read_file_start(path_of("%s/%s.svg", folder, plot->name).text,
                                          LARGEST_DRAWING, &length)
                        : NULL;
    if (!drawing)
      continue;
    if (strcmp(section, plot->section) != 0)
      put(out, "<h2>", section = plot->section, "</h2>\n");
    put(out, "<figure><img alt=\"", plot->name, "\" src=\"data:image/svg+xml,");
    char *end = strstr(drawing, "</svg>");
    if (end)
      *end = '\0';
    put_address(out, drawing);
    put_address(
        out, "<style>image { image-rendering: pixelated }</style></svg>"); /* keeps sites square */
    put(out, "\"><figcaption>", plot->caption, "</figcaption></figure>\n");
    free(drawing);
  }
}

static void put_provenance(FILE *out, const Analysis *analysis) {
  fprintf(out, "<h2>Provenance</h2>\n<p>By analyze %s, commit %s.</p>\n", lanes_version,
          lanes_commit);
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++) {
    char *job = job_to_yaml(&run->job);
    put(out, analysis->count > 1 ? "<details><summary>" : "<details open><summary>", run->path,
        "</summary>");
    put(out, "<pre>", run->provenance, "</pre>");
    put(out, "<pre>", job, "</pre></details>\n");
    free(job);
  }
}

/* `folder` is NULL if there are no drawings. */
static bool write_page(const Analysis *analysis, const Axes *axes, const Gallery *gallery,
                       const char *folder, LanesError *error) {
  Buffer page;
  buffer_open(&page);
  fputs(HEAD, page.file);
  put_summary(page.file, analysis, axes);
  put_runs_in_full(page.file, analysis);
  put_together(page.file, analysis);
  if (folder)
    put_plots(page.file, gallery, folder);
  else
    fputs("<p>There are no plots, because gnuplot was not found.</p>\n", page.file);
  put_provenance(page.file, analysis);
  fputs("</html>\n", page.file);
  fflush(page.file);
  const bool ok = folder_write_text(analysis->options->report, page.text, error);
  buffer_release(&page);
  return ok;
}

static void remove_scratch(const Gallery *gallery, const char *folder) {
  static const char *const suffixes[] = {"dat", "gp", "svg"};
  for (const Plot *plot = gallery->first; plot; plot = plot->next)
    for (size_t k = 0; k < COUNT_OF(suffixes); k++)
      unlink(path_of("%s/%s.%s", folder, plot->name, suffixes[k]).text);
  rmdir(folder);
}

bool report_write(const Analysis *analysis, LanesError *error) {
  const AnalysisOptions *options = analysis->options;
  Path folder =
      options->plots ? path_of("%s", options->plots) : path_of("%s.XXXXXX", options->report);
  if (options->plots ? !folder_create(folder.text, error) : !mkdtemp(folder.text))
    return !options->plots &&
           LANES_FAIL(error, LANES_FAILED, "cannot write %s: %s", options->report, strerror(errno));
  Axes axes = axes_of(analysis->runs, analysis->count);
  Gallery gallery = {0};
  if (analysis->disorder.count > 0)
    add_disorder_plots(&gallery, &analysis->disorder);
  else
    add_scan_plots(&gallery, analysis, &axes);
  add_run_plots(&gallery, analysis, &axes);
  add_annealing_plots(&gallery, analysis, &axes);
  add_information_plots(&gallery, analysis, &axes);
  add_configuration_plots(&gallery, analysis, &axes);
  bool drawn = false;
  const bool ok = gallery_draw(&gallery, folder.text, &drawn, error) &&
                  (!options->report ||
                   write_page(analysis, &axes, &gallery, drawn ? folder.text : NULL, error));
  if (ok && !drawn)
    fputs("note: gnuplot was not found, so no plots are drawn\n", stderr);
  if (!options->plots)
    remove_scratch(&gallery, folder.text);
  gallery_release(&gallery);
  axes_release(&axes);
  return ok;
}
