#include "job/sampler_choice.h"

#include "train/stages.h"

static const SamplerChoice ANNEALING = {"annealing", .source = SOURCE_ANNEALING};

SamplerChoice sampler_choice(int k) {
  for (const SamplerType *const *net = sampler_types; *net; net++)
    if (k-- == 0)
      return (SamplerChoice){(*net)->name, SOURCE_NET, .net = *net};
  for (const UpdateType *const *update = update_types; *update; update++)
    if (k-- == 0)
      return (SamplerChoice){(*update)->name, SOURCE_CHAINS, .update = *update};
  return k == 0 ? ANNEALING : (SamplerChoice){0};
}

SamplerChoice sampler_choice_of(const Job *job) {
  if (job->source == SOURCE_ANNEALING)
    return ANNEALING;
  const char *name = job->update         ? job->update->name
                     : job->sampler.type ? job->sampler.type->name
                                         : "";
  return (SamplerChoice){name, job->source, job->sampler.type, job->update};
}

const char *job_sampler_name(const Job *job) {
  return sampler_choice_of(job).name;
}

Sampling job_sampling(const Job *job) {
  return (Sampling){
      .is_weighted = job->source != SOURCE_CHAINS,
      .is_proposed = job_has_net(job) && !job_is_resampled(job),
      .chains = MAX(job->sample.chains, 1),
      .group =
          MAX(job_has_net(job) ? (int64_t)job->resampled.population : job->sample.population, 1),
  };
}

const char *job_resampling_objection(const Job *job) {
  const int last = job->model.lattice.dimensions - 1;
  if (!job_has_net(job) || !job->sampler.type->has_slabs)
    return "frontier";
  if (last == 0 || job->model.lattice.side[last] <= 2 * terms_reach(&job->model.terms, last))
    return "two or three dimensions, with a last side of over twice the range of the terms";
  if (job->sampler.symmetry & ~SYMMETRY_Z2)
    return "a sampler.symmetry of at most z2";
  return job->measure.partitions.count > 0
             ? "a job without mutual information, which rests on plain weights"
             : NULL;
}

/* On a smaller lattice, a poor net is better trained for longer. On a larger one, a tile's whole
 * configurations take too much memory. */
enum { FEWEST_SITES = 1 << 12, MOST_SITES_OF_A_TILE = 1 << 20 };

static bool allows_resampling(const Job *job) {
  return job->sample.population != NO_LIMIT && !job_resampling_objection(job);
}

bool job_must_resample(const Job *job) {
  return allows_resampling(job) &&
         (job->sample.population > 0 || model_sites(&job->model) > MOST_SITES_OF_A_TILE);
}

bool job_may_resample(const Job *job) {
  const int64_t count = job->sample.count;
  return job_must_resample(job) ||
         (allows_resampling(job) && model_sites(&job->model) >= FEWEST_SITES &&
          (count == NO_LIMIT || count >= (int64_t)WANTED_POPULATIONS * LANES_TILE));
}

Model job_trained_model(const Job *job) {
  const int largest = job->train.largest_side;
  if (largest <= 0 || largest >= lattice_longest_side(&job->model.lattice))
    return job->model;
  const Stages stages = stages_of(&job->model);
  Model model = job->model;
  for (int k = 1; k < stages.count && lattice_longest_side(&model.lattice) > largest; k++) {
    const Model smaller = model_on_lattice(&job->model, stages.of[k]);
    if (!job->sampler.type->takes(&smaller))
      break;
    model = smaller;
  }
  return model;
}

bool job_trains_small(const Job *job) {
  const Model trained = job_trained_model(job);
  return model_sites(&trained) < model_sites(&job->model);
}

Model job_example_model(const Job *job) {
  return job_is_resampled(job) ? job_trained_model(job) : job->model;
}

bool sampler_choice_takes(SamplerChoice choice, const Model *model) {
  return choice.net ? choice.net->takes(model) : !choice.update || choice.update->takes(model);
}

SamplerChoice sampler_choice_default(const Model *model, bool nets_only) {
  SamplerChoice choice;
  for (int k = 0; (choice = sampler_choice(k)).name; k++)
    if ((choice.net || !nets_only) && !(choice.update && model->graph) &&
        sampler_choice_takes(choice, model))
      return choice;
  return sampler_choice(0);
}
