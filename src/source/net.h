/* A net as a source: it is trained, and then draws independent samples. */
#ifndef LANES_SOURCE_NET_H
#define LANES_SOURCE_NET_H

#include "source/source.h"
#include "train/trainer.h"

/* That of the present stage of growth. NULL if the source is no net. */
Trainer *source_trainer(const Source *source);

#endif
