/* Finds what a net has lost of a model with valleys. Annealing knows the part of Z that each of its
 * ends stands for, and the bottom of a valley stands at least for itself. */
#ifndef LANES_SURVEY_WITNESSES_H
#define LANES_SURVEY_WITNESSES_H

#include "sampler/sampler.h"
#include "survey/probes.h"

/* On this rank's threads, with the same result on any number. `witnesses` arrives zeroed. */
void witnesses_find(const Sampler *sampler, const LanesRow *weights, uint64_t seed, int threads,
                    Witness witnesses[LANES_TILE]);

#endif
