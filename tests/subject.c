#include "subject.h"

Subject subject_of(void **state, int L, bool for_training) {
  const Case *test = *state;
  const Job job = job_of("model: {name: %s, L: %d}\nsampler: {name: %s, %s}", test->model, L,
                         test->type->name, test->keys);
  return subject_of_job(&job, for_training);
}

Subject subject_of_job(const Job *job, bool for_training) {
  Subject s = {*job, .sites = model_sites(&job->model)};
  s.sampler = sampler_create(&s.job.model, &s.job.sampler);
  s.weights = NEW(LanesRow, s.sampler->weight_rows);
  s.scales = NEW(LanesRow, s.sampler->weight_rows);
  s.sampler->ops->initialize(s.sampler, 7, s.weights, s.scales);
  for (size_t i = 0; i < s.sampler->weight_rows; i++)
    for (int l = 0; l < LANES_TILE; l++)
      s.weights[i].lane[l] += (float)(0.12 * gaussian() * s.scales[i].lane[l]);
  s.tile.sites = NEW(LanesRow, s.sites);
  s.work = sampler_work(s.sampler, for_training);
  return s;
}

void subject_destroy(Subject *s) {
  free(s->work);
  free(s->tile.sites);
  free(s->scales);
  free(s->weights);
  sampler_destroy(s->sampler);
}

void draw(Subject *s, uint64_t first) {
  const LanesStream stream = {11, LANES_FOR_SAMPLING, first};
  s->sampler->ops->draw(s->sampler, s->weights, &stream, &s->tile, s->work);
}

void score(Subject *s) {
  s->sampler->ops->score(s->sampler, s->weights, &s->tile, s->work);
}

static double moved(Subject *s, Objective *objective, const LanesRow *c, const LanesRow *direction,
                    float step) {
  LanesRow *kept = s->weights;
  s->weights = NEW(LanesRow, s->sampler->weight_rows);
  for (size_t i = 0; i < s->sampler->weight_rows; i++)
    for (int l = 0; l < LANES_TILE; l++)
      s->weights[i].lane[l] = kept[i].lane[l] + step * direction[i].lane[l];
  const double value = objective(s, c);
  free(s->weights);
  s->weights = kept;
  return value;
}

void assert_is_gradient(Subject *s, const LanesRow *gradient, Objective *objective,
                        const LanesRow *c, float step) {
  const size_t rows = s->sampler->weight_rows;
  for (size_t m = 0; m < s->sampler->matrix_count; m += 1 + s->sampler->matrix_count / 24) {
    const Matrix matrix = s->sampler->matrices[m];
    LanesRow *direction = NEW(LanesRow, rows);
    double slope = 0, squares = 0;
    for (size_t i = matrix.first; i < matrix.first + matrix.rows; i++) {
      for (int l = 0; l < LANES_TILE; l++) {
        direction[i].lane[l] = (float)gaussian() * s->scales[i].lane[l];
        slope += direction[i].lane[l] * gradient[i].lane[l];
        squares += pow(s->scales[i].lane[l] * gradient[i].lane[l], 2);
      }
    }
    /* The two sides differ where the step crosses a PReLU's kink. A kink on each side can hide
     * that, but not from a shorter step too. */
    const double here = moved(s, objective, c, direction, 0);
    double miss = INFINITY;
    for (int shorter = 1; shorter <= 4 && !(miss <= 0); shorter *= 4) {
      const float h = step / (float)shorter;
      const double ahead = (moved(s, objective, c, direction, h) - here) / h;
      const double behind = (here - moved(s, objective, c, direction, -h)) / h;
      miss = fabs((ahead + behind) / 2 - slope) -
             (0.02 * sqrt(squares) + 0.01 + fabs(ahead - behind) / 2);
    }
    if (!(miss <= 0))
      fail_msg("the slope %g in matrix %zu is off by %g more than is allowed", slope, m, miss);
    free(direction);
  }
}
