#include "estimate/level_table.h"

#include "base/base.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { SLOT_BITS = 14, SLOTS = 1 << SLOT_BITS };

void level_add(Level *sum, double factor, const Level *term) {
  for (Counting k = 0; k < COUNTING_COUNT; k++)
    sum->count[k] += factor * term->count[k];
  sum->w2 += factor * term->w2;
  sum->wm += factor * term->wm;
  sum->wm2 += factor * term->wm2;
  sum->wm4 += factor * term->wm4;
}

static double draws_in(const LevelEntry *entry) {
  double draws = 0;
  for (int block = 0; block < LEVEL_BLOCKS; block++)
    draws += entry->blocks[block].count[BY_DRAW];
  return draws;
}

double level_entry_energy(const LevelEntry *entry) {
  return entry->first + entry->excess / draws_in(entry);
}

LevelTable level_table_create(int capacity) {
  assert(2 * capacity <= SLOTS);
  return (LevelTable){0, NEW(LevelEntry, capacity), NEW(int32_t, SLOTS)};
}

void level_table_destroy(LevelTable *table) {
  for (int i = 0; i < table->count; i++)
    free(table->entries[i].blocks);
  free(table->entries);
  free(table->slots);
}

/* That of the key, or the free one where it belongs. Fibonacci hashing spreads evenly spaced keys.
 */
static inline int32_t *slot_of(const LevelTable *table, double key) {
  uint64_t slot =
      (uint64_t)(int64_t)(fabs(key) < 0x1p62 ? key : 0) * 0x9e3779b97f4a7c15U >> (64 - SLOT_BITS);
  while (table->slots[slot] && table->entries[table->slots[slot] - 1].key != key)
    slot = (slot + 1) % SLOTS;
  return &table->slots[slot];
}

void level_table_enter(LevelTable *table, const double *keys, const double *energy, int count,
                       Level **blocks) {
  for (int i = 0; i < count; i++) {
    int32_t *slot = slot_of(table, keys[i]);
    if (!*slot) {
      table->entries[table->count] = (LevelEntry){keys[i], energy[i], 0, NEW(Level, LEVEL_BLOCKS)};
      *slot = ++table->count;
    }
    LevelEntry *entry = &table->entries[*slot - 1];
    if (energy[i] != entry->first)
      entry->excess += energy[i] - entry->first;
    blocks[i] = entry->blocks;
  }
}

LevelEntry *level_table_find(const LevelTable *table, double key) {
  return &table->entries[*slot_of(table, key) - 1];
}

static void absorb(LevelEntry *entry, const LevelEntry *other) {
  entry->excess += other->excess + draws_in(other) * (other->first - entry->first);
  for (int block = 0; block < LEVEL_BLOCKS; block++)
    level_add(&entry->blocks[block], 1, &other->blocks[block]);
  free(other->blocks);
}

void level_table_merge_pairs(LevelTable *table) {
  const int count = table->count;
  memset(table->slots, 0, SLOTS * sizeof *table->slots);
  table->count = 0;
  for (int i = 0; i < count; i++) {
    LevelEntry entry = table->entries[i];
    entry.key = floor(entry.key / 2);
    int32_t *slot = slot_of(table, entry.key);
    if (*slot) {
      absorb(&table->entries[*slot - 1], &entry);
    } else {
      table->entries[table->count] = entry;
      *slot = ++table->count;
    }
  }
}

static int by_key(const void *first, const void *second) {
  const double a = ((const LevelEntry *)first)->key, b = ((const LevelEntry *)second)->key;
  return (a > b) - (a < b);
}

void level_table_sort(LevelTable *table) {
  qsort(table->entries, table->count, sizeof *table->entries, by_key);
}
