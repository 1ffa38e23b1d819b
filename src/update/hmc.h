/* Hybrid Monte Carlo for phi^4 (Duane et al., Phys. Lett. B 195, 216). */
#ifndef LANES_UPDATE_HMC_H
#define LANES_UPDATE_HMC_H

#include "model/field.h"
#include "update/cluster.h"

extern const UpdateType hmc_type;

/* Lengths, to two digits. The short one moves each site. The usual one is longer where the field
 * is nearly massless, and moves its mean too. */
double hmc_short_trajectory(const Model *model);
double hmc_usual_trajectory(const Model *model);

typedef struct {
  double first_step; /* where its tuning starts */
  float *field;      /* with a copy of a line before it and after it */
  float *momenta;
  uint8_t *signs;
  SwendsenWangWork *clusters;
  LanesRow rows[];
} HmcWork;

SIMD_DECLARE(void, hmc_sweep,
             (const Model *model, const UpdateCall *sweep, float *state, HmcWork *work));

typedef struct {
  double action, sum, squares;
} FieldTotals;

SIMD_DECLARE(FieldTotals, field_totals, (const Model *model, const float *field));

#endif
