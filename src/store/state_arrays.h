/* The arrays that a source needs to go on. The store keeps them by name, whatever they mean. */
#ifndef LANES_STORE_STATE_ARRAYS_H
#define LANES_STORE_STATE_ARRAYS_H

#include "store/file.h"

typedef struct {
  const char *name;
  RowShape shape;
  size_t rows;
  void *data;
} StateArray;

enum { MAX_STATE_ARRAYS = 6 };

typedef struct {
  int count;
  StateArray of[MAX_STATE_ARRAYS];
} StateArrays;

static inline void state_arrays_add(StateArrays *arrays, StateArray array) {
  arrays->of[arrays->count++] = array;
}

/* Writes or reads, as the file was opened. `arrays` may be NULL. */
static inline void state_arrays_transfer(StoreFile *file, const StateArrays *arrays) {
  for (int k = 0; arrays && k < arrays->count; k++)
    file_array(file, arrays->of[k].name, arrays->of[k].shape, arrays->of[k].rows,
               arrays->of[k].data);
}

#endif
