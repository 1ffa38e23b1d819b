/* measure.mutual_information: a list of names and mask files. A stored job holds each mask itself,
 * as NAME=HEX with four sites to a digit, so it does not depend on the file. */
#ifndef LANES_JOB_PARTITIONS_H
#define LANES_JOB_PARTITIONS_H

#include "lanes/error.h"
#include "lattice/partition.h"

#include <stddef.h>

bool partitions_parse(const char *text, const Lattice *lattice, Partitions *partitions,
                      LanesError *error);
void partitions_format(const Partitions *partitions, const Lattice *lattice, char *text,
                       size_t size);

#endif
