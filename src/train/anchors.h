/* Configurations of every phase and valley, from short chains with cold and hot starts. A net
 * learns only from what it draws, so it cannot regain a phase that it has lost; anchors keep that
 * from happening. */
#ifndef LANES_TRAIN_ANCHORS_H
#define LANES_TRAIN_ANCHORS_H

#include "parallel/team.h"
#include "survey/survey.h"

/* At the peak, while they are made. */
double anchors_bytes(const Model *model);

/* The default of anchor_every. */
int anchors_usual_period(const Model *model, const Survey *survey);

/* Collective. A byte for each site, with its colour. They depend on the model and the seed alone,
 * so a restart makes them again. Cold starts run at the higher of the model's beta and the second,
 * and hot ones at the lower. Release with free(). */
uint8_t *anchors_create(const Model *model, const Survey *survey, double second_beta, uint64_t seed,
                        const Team *team);
/* Fills a tile with anchors, each moved at random where the model allows. Neighbouring lanes have
 * different starts. */
void anchors_fill(const Model *model, const Survey *survey, const uint8_t *anchors,
                  const LanesStream *stream, LanesRow *sites);

/* A conditional sampler's weights can be compared only among draws with the same border. */
enum { BORDER_GROUP = 8 };

/* Gives each group of lanes one anchor, swept once more and moved at random.  */
void anchors_fill_groups(const Model *model, const uint8_t *anchors, const LanesStream *stream,
                         LanesRow *sites);

#endif
