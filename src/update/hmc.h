/* Hybrid Monte Carlo for a real field (Duane et al., Phys. Lett. B 195, 216). */
#ifndef LANES_UPDATE_HMC_H
#define LANES_UPDATE_HMC_H

#include "model/field.h"
#include "update/swendsen_wang.h"

extern const UpdateType hmc_type;

/* Lengths, to two digits. The short one moves each site. The usual one is longer where the field
 * is nearly massless, and moves its mean too. */
double hmc_short_trajectory(const Model *model);
double hmc_usual_trajectory(const Model *model);

typedef struct {
  double first_step; /* where its tuning starts */
  Helix helices[MAX_NEIGHBOURS];
  int halo; /* so many sites are copied before the field and after it, to close the helix */
  float *field;
  float *momenta;
  uint8_t *signs;
  SwendsenWangWork *clusters;
  LanesRow rows[];
} HmcWork;

/* Just one. */
SIMD_DECLARE(void, hmc_sweep,
             (const Model *model, const UpdateCall *sweep, float *state, HmcWork *work));

#endif
