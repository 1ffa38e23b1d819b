/* The tables of what follows from several runs. */
#include "analysis/cells.h"
#include "analysis/comparison.h"
#include "analysis/output.h"

static void print_against(FILE *out, const Results *runs, int count, const Results *reference) {
  fprintf(out, "\nAgainst %s. Cost is error^2 x core-seconds of sampling.\n", reference->path);
  fprintf(out, "  %-14s %9s %10s %14s %19s %17s  %s\n", "", "cost", "cost ratio", "with training",
          "error at equal time", "samples to repay", "run");
  for (int k = 0; k < COMPARED_COUNT; k++) {
    for (int i = 0; i < count; i++) {
      if (runs[i].reference != reference)
        continue;
      const Comparison c = comparison_of(&runs[i], reference, compared_observables[k]);
      fprintf(out, "  %-14s %9.2e %10.3g %14.3g %17.3g x %17s  %s\n",
              observable_label(&reference->job.model, compared_observables[k]), c.cost, c.ratio,
              c.ratio_with_training, sqrt(c.ratio), number_cell(0, c.samples_to_repay).text,
              runs[i].path);
    }
  }
}

static void print_average(FILE *out, const char *label, const Average *average) {
  if (isfinite(average->mean.value))
    fprintf(out, "  %-18s %-19s %7s\n", label, estimate_cell(average->mean).text,
            number_cell(1, average->chi2).text);
}

static void print_replicas(FILE *out, const Replicas *replicas) {
  const Job *job = &replicas->runs[0]->job;
  fprintf(out, "\n%s, combined from %d run%s", lanes_model_text(&job->model).text, replicas->count,
          replicas->count > 1 ? "s" : "");
  if (replicas->count > 1)
    fprintf(out, ": they %s (p = %.2g)",
            replicas->agree ? "agree" : "DISAGREE, so their means are not shown",
            replicas->p_value);
  fputc('\n', out);
  for (int i = 0; i < replicas->repeats; i++)
    fprintf(out, "  %s is not counted: a more precise run has its seed\n",
            replicas->runs[replicas->count + i]->path);
  if (replicas->count < 2 || !replicas->agree)
    return;
  fprintf(out, "  %-18s %-19s %7s\n", "", "mean", "chi^2");
  for (int k = 0; k < QUANTITY_KINDS; k++)
    print_average(out, results_quantity(replicas->runs[0], k).label, &replicas->quantities[k]);
  for (int k = 0; k < job->measure.partitions.count; k++)
    print_average(out, path_of("I, %s", job->measure.partitions.of[k].name).text,
                  &replicas->information[k]);
}

static void print_curve(FILE *out, const Sweep *sweep) {
  const LanesModel *model = &sweep->first->job.model;
  fprintf(out, "\n%s, L = %d, from %d run(s)\n  %-12s %17s", model->type->name, model->L,
          sweep->curve.count, "beta", "ln Z");
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    fprintf(out, " %15s", observable_label(model, k));
  for (const CurvePoint *point = sweep->points; point < sweep->points + sweep->point_count;
       point++) {
    fprintf(out, "\n  %-12.8g %17s", point->beta, estimate_cell(point->of[REWEIGHTED_LOG_Z]).text);
    for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
      fprintf(out, " %15s", estimate_cell(point->of[k]).text);
  }
  fputc('\n', out);
}

static void print_states(FILE *out, const LanesModel *model) {
  if (model->states)
    fprintf(out, "  at Q = %d", model->states);
  fputc('\n', out);
}

static void print_scalings(FILE *out, const Fits *fits) {
  bool has_heading = false;
  for (const Scaling *s = fits->scalings; s < fits->scalings + fits->scaling_count; s++) {
    if (!isfinite(s->peak.beta.value) && !isfinite(s->crossing.beta.value))
      continue;
    if (!has_heading)
      fprintf(out,
              "\nFinite-size scaling. Each size's Binder cumulant crosses that of the one "
              "before.\n  %5s  %-15s %-15s %-15s %s\n",
              "L", "peak at beta", "susceptibility", "crossing at", "cumulant");
    has_heading = true;
    fprintf(out, "  %5d  %-15s %-15s %-15s %s", s->model->L, estimate_cell(s->peak.beta).text,
            estimate_cell(s->peak.height).text, estimate_cell(s->crossing.beta).text,
            estimate_cell(s->crossing.height).text);
    print_states(out, s->model);
    if (isfinite(s->critical_beta.value))
      fprintf(out, "  beta_c = %s, with a finite-size drift of %.1g counted; exactly %.8f\n",
              estimate_cell(s->critical_beta).text, s->drift,
              s->model->type->critical_beta(s->model));
  }
}

static void print_area_laws(FILE *out, const Fits *fits) {
  if (fits->area_law_count > 0)
    fprintf(out, "\nArea law, I = alpha x (bonds cut) + r\n  %-12s %-12s %-11s %-15s %-15s %s\n",
            "beta", "partition", "L", "alpha", "r", "chi^2 / dof");
  for (const AreaLaw *law = fits->area_laws; law < fits->area_laws + fits->area_law_count; law++) {
    const LanesModel *model = &law->first->job.model;
    fprintf(out, "  %-12.8g %-12s %-11s %-15s %-15s %.1f / %d", model->beta, law->partition,
            path_of("%d to %d", law->smallest, law->largest).text,
            estimate_cell(law->line.slope).text, estimate_cell(law->line.intercept).text,
            law->line.chi2, law->points - 2);
    print_states(out, model);
  }
}

void print_together(FILE *out, const Analysis *analysis) {
  const Combined *combined = &analysis->combined;
  for (const Results *run = analysis->runs; run < analysis->runs + analysis->count; run++)
    if (run->reference == run)
      print_against(out, analysis->runs, analysis->count, run);
  for (int k = 0; k < combined->replica_count; k++)
    print_replicas(out, &combined->replicas[k]);
  for (int k = 0; analysis->options->beta_count > 0 && k < combined->sweep_count; k++)
    if (combined->sweeps[k].point_count > 0 && combined->sweeps[k].curve.count > 1)
      print_curve(out, &combined->sweeps[k]);
  print_scalings(out, &analysis->fits);
  print_area_laws(out, &analysis->fits);
}
