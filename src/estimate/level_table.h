/* The levels that samples have occupied, found by a key that numbers them. */
#ifndef LANES_ESTIMATE_LEVEL_TABLE_H
#define LANES_ESTIMATE_LEVEL_TABLE_H

#include <stdint.h>

/* The three ways to count a sample. For Markov chains w is 1. */
typedef enum { BY_DRAW, BY_WEIGHT, BY_NMCMC, COUNTING_COUNT } Counting;

typedef struct {
  double count[COUNTING_COUNT];
  _Alignas(32) double w2; /* the sum of w^2. It starts a vector. */
  double wm, wm2, wm4;    /* sums of w times |m|, m^2 and m^4 */
} Level;

void level_add(Level *sum, double factor, const Level *term);

enum { LEVEL_BLOCKS = 64 };

typedef struct {
  double key;           /* a whole number */
  double first, excess; /* its first sample's energy, and by how much all together exceed that */
  Level *blocks;
} LevelEntry;

/* The mean of its samples. */
double level_entry_energy(const LevelEntry *entry);

typedef struct {
  int count;
  LevelEntry *entries;
  int32_t *slots; /* a hash table of 1 + an entry's number, or 0 */
} LevelTable;

LevelTable level_table_create(int capacity);
void level_table_destroy(LevelTable *table);

/* Gives the blocks of each sample's level. The table must have room for `count` more. */
void level_table_enter(LevelTable *table, const double *keys, const double *energy, int count,
                       Level **blocks);
/* The key must have been entered. */
LevelEntry *level_table_find(const LevelTable *table, double key);
/* Halves every key, rounding down. */
void level_table_merge_pairs(LevelTable *table);
/* By rising key. Nothing can be entered or found afterwards. */
void level_table_sort(LevelTable *table);

#endif
