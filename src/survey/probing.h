/* Runs the chains of probes.h, and lets a net score their ends. */
#ifndef LANES_SURVEY_PROBING_H
#define LANES_SURVEY_PROBING_H

#include "parallel/team.h"
#include "sampler/sampler.h"
#include "survey/probes.h"
#include "survey/survey.h"

/* Collective. A signal cuts it short, so what it gives must not be kept after one. */
void probes_take(const Sampler *sampler, const LanesRow *weights, const Survey *survey,
                 uint64_t seed, const Team *team, Probes *probes);

#endif
