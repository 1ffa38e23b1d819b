#include "lanes/model.h"

#include "model/ising.h"

#include <stddef.h>

const LanesModelType *const lanes_model_types[] = {&ising_type, NULL};
