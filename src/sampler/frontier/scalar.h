/* What frontier's heads share where a site is one number. The net sees every odd window times a
 * sign that the drawn sites give, and its odd outputs are multiplied by it again. That makes q
 * exactly symmetric under a flip of all signs. For *_simd.c only. */
#ifndef LANES_SAMPLER_FRONTIER_SCALAR_H
#define LANES_SAMPLER_FRONTIER_SCALAR_H

#include "sampler/frontier/frontier.h"

/* A wave's phase counts from the site itself. */
SIMD_DECLARE(void, scalar_read,
             (const Frontier *frontier, const FrontierSite *site, const LanesRow *sign,
              LanesRow *inputs));

/* The caller adds the rest. */
SIMD_DECLARE(FrontierHead, scalar_head, (const Border *border, int outputs, size_t state_bytes));

#endif
