/* Averages any sampler over a group G of symmetries: q(s) = 1/|G| sum_g q_inner(g s). */
#ifndef LANES_SAMPLER_AVERAGED_H
#define LANES_SAMPLER_AVERAGED_H

#include "sampler/sampler.h"

/* Takes over `inner`, and returns it as it is where options->symmetry adds nothing. The weights are
 * those of `inner`. */
Sampler *averaged_create(Sampler *inner, const SamplerOptions *options);

/* The sampler itself if it is no average. */
const Sampler *averaged_inner(const Sampler *sampler);

/* NULL, or why options->symmetry or options->translation_step makes no sense for the model. The
 * text lasts until the thread's next call. */
const char *averaged_objection(const Model *model, const SamplerOptions *options);

#endif
