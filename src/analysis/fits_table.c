/* The tables of what follows from several runs. */
#include "analysis/cells.h"
#include "analysis/output.h"

#include <stdio.h>

void print_fits(const Fits *fits) {
  if (fits->area_law_count > 0)
    printf("\nArea law, I = alpha x (bonds cut) + r\n  %-12s %-12s %-11s %-15s %-15s %s\n", "beta",
           "partition", "L", "alpha", "r", "chi^2 / dof");
  for (const AreaLaw *law = fits->area_laws; law < fits->area_laws + fits->area_law_count; law++) {
    const LanesModel *model = &law->first->job.model;
    printf("  %-12.8g %-12s %-11s %-15s %-15s %.1f / %d", model->beta, law->partition,
           path_of("%d to %d", law->smallest, law->largest).text,
           estimate_cell(law->line.slope).text, estimate_cell(law->line.intercept).text,
           law->line.chi2, law->points - 2);
    printf(model->states ? "  at Q = %d\n" : "\n", model->states);
  }
}
