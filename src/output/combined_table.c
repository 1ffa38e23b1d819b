/* The tables of what follows from several runs. */
#include "analysis/comparison.h"
#include "output/number_text.h"
#include "output/output.h"
#include "output/points.h"

static void add_costs(Sheet *sheet, const Results *runs, int count, const Results *reference) {
  Table *table = sheet_add(sheet, "Cost, against %s", reference->path);
  TABLE_ROW(table, "", "cost", "ratio", "with training", "error at equal time", "samples to repay",
            "run");
  for (int k = 0; k < COMPARED_COUNT; k++) {
    for (const Results *run = runs; run < runs + count; run++) {
      if (run->reference != reference)
        continue;
      const Comparison c = comparison_of(run, reference, compared_observables[k]);
      TABLE_ROW(table, observable_label(&reference->job.model, compared_observables[k]),
                rounded_text(c.cost).text, rounded_text(c.ratio).text,
                rounded_text(c.ratio_with_training).text, rounded_text(sqrt(c.ratio)).text,
                number_text(0, c.samples_to_repay).text, run->path);
    }
  }
  path_list_add(&table->notes, "Cost is error^2 x core-seconds of sampling. The next three columns "
                               "are relative to the run in the title.");
}

static void add_average(Table *table, const char *label, const Average *average) {
  if (isfinite(average->mean.value))
    TABLE_ROW(table, label, estimate_text(average->mean).text, number_text(1, average->chi2).text);
}

static void add_replicas(Sheet *sheet, const Replicas *replicas) {
  const Job *job = &replicas->runs[0]->job;
  const Path outcome = path_of("s: they %s (p = %.2g)",
                               replicas->agree ? "agree" : "DISAGREE, so their means are not shown",
                               replicas->p_value);
  Table *table = sheet_add(sheet, "%s, combined from %d run%s", model_text(&job->model).text,
                           replicas->count, replicas->count > 1 ? outcome.text : "");
  for (int i = 0; i < replicas->repeats; i++)
    path_list_add(&table->notes, path_of("%s is not counted: a more precise run has its seed",
                                         replicas->runs[replicas->count + i]->path)
                                     .text);
  if (replicas->count < 2 || !replicas->agree)
    return;
  TABLE_ROW(table, "", "mean", "chi^2");
  for (int k = 0; k < QUANTITY_KINDS; k++) {
    const Quantity q = results_quantity(replicas->runs[0], k);
    if (q.name && (k != QUANTITY_LENGTH || !replicas->runs[0]->correlations.has_plateau))
      add_average(table, label_text(q.label, q.is_term).text, &replicas->quantities[k]);
  }
  for (int k = 0; k < job->measure.partitions.count; k++)
    add_average(table, path_of("I, %s", job->measure.partitions.of[k].name).text,
                &replicas->information[k]);
}

/* "16", or "64x16" */
static Path size_of(const Lattice *lattice) {
  return lattice_has_equal_sides(lattice) ? path_of("%d", lattice_side(lattice))
                                          : path_of("%s", lattice_shape_text(lattice).text);
}

static void add_curve(Sheet *sheet, const Sweep *sweep) {
  const Model *model = &sweep->first->job.model;
  Table *table = sheet_add(sheet, "%s, L = %s, from %d runs", model_family_text(model).text,
                           size_of(&model->lattice).text, sweep->curve.count);
  TABLE_ROW(table, "beta");
  table_add_point_headings(table, model, combined_estimates(sweep->points));
  for (const CurvePoint *point = sweep->points; point < sweep->points + sweep->point_count;
       point++) {
    TABLE_ROW(table, path_of("%.8g", point->beta).text);
    table_add_point(table, model, combined_estimates(point));
  }
}

static Path critical_point_of(const Scaling *scaling) {
  const double known = model_critical_beta(scaling->model);
  Path note = path_of("%s: beta_c = %s, with a finite-size drift of %.1g counted",
                      model_family_text(scaling->model).text,
                      estimate_text(scaling->critical_beta).text, scaling->drift);
  if (isfinite(known))
    append(note.text, sizeof note.text, "; the known value is %.8f", known);
  return note;
}

static void add_scalings(Sheet *sheet, const Fits *fits) {
  Table *table = NULL;
  for (const Scaling *s = fits->scalings; s < fits->scalings + fits->scaling_count; s++) {
    if (!isfinite(s->peak.beta.value) && !isfinite(s->crossing.beta.value))
      continue;
    if (!table) {
      table = sheet_add(sheet, "Finite-size scaling");
      TABLE_ROW(table, "model", "L", "peak at beta", "susceptibility", "crossing at beta",
                "cumulant");
      path_list_add(&table->notes, "Each size's Binder cumulant crosses that of the one before.");
    }
    TABLE_ROW(table, model_family_text(s->model).text, size_of(&s->model->lattice).text,
              estimate_text(s->peak.beta).text, estimate_text(s->peak.height).text,
              estimate_text(s->crossing.beta).text, estimate_text(s->crossing.height).text);
    if (isfinite(s->critical_beta.value))
      path_list_add(&table->notes, critical_point_of(s).text);
  }
}

static void add_area_laws(Sheet *sheet, const Fits *fits) {
  if (fits->area_law_count == 0)
    return;
  Table *table = sheet_add(sheet, "Area law, I = alpha x (bonds cut) + r");
  TABLE_ROW(table, "model", "beta", "partition", "L", "alpha", "r", "chi^2 / dof");
  for (const AreaLaw *law = fits->area_laws; law < fits->area_laws + fits->area_law_count; law++) {
    const Model *model = &law->first->job.model;
    TABLE_ROW(table, model_family_text(model).text, path_of("%.8g", model->beta).text,
              law->partition, path_of("%d to %d", law->smallest, law->largest).text,
              estimate_text(law->line.slope).text, estimate_text(law->line.intercept).text,
              path_of("%.1f / %d", law->line.chi2, law->points - 2).text);
  }
}

Sheet combined_tables(const Analysis *analysis) {
  const Combined *combined = &analysis->combined;
  Sheet sheet = {0};
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++)
    if (run->reference == run)
      add_costs(&sheet, analysis->runs, analysis->count, run);
  for (int k = 0; k < combined->replica_count; k++)
    add_replicas(&sheet, &combined->replicas[k]);
  for (int k = 0; analysis->options->betas.count > 0 && k < combined->sweep_count; k++)
    if (combined->sweeps[k].point_count > 0 && combined->sweeps[k].curve.count > 1)
      add_curve(&sheet, &combined->sweeps[k]);
  add_disorder_tables(&sheet, &analysis->disorder);
  add_scalings(&sheet, &analysis->fits);
  add_area_laws(&sheet, &analysis->fits);
  return sheet;
}
