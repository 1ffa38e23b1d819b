/* What sampler.name may be: the nets, the updates of Markov chains, and annealing. */
#ifndef LANES_JOB_SAMPLER_CHOICE_H
#define LANES_JOB_SAMPLER_CHOICE_H

#include "job/job.h"

typedef struct {
  const char *name; /* NULL after the last */
  SourceKind source;
  const SamplerType *net;
  const UpdateType *update;
} SamplerChoice;

SamplerChoice sampler_choice(int k);
SamplerChoice sampler_choice_of(const Job *job);
bool sampler_choice_takes(SamplerChoice choice, const Model *model);

/* If none takes the model, the very first, whose check tells the user why. */
SamplerChoice sampler_choice_default(const Model *model, bool nets_only);

#endif
