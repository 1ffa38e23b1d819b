#include "sample/drawer.h"

#include "base/base.h"

#include <math.h>
#include <omp.h>
#include <string.h>

typedef struct {
  _Alignas(64) LanesTile tile;
  void *work;
} DrawerThread;

struct Drawer {
  const LanesSampler *sampler;
  const LanesRow *weights;
  uint64_t seed;
  int thread_count;
  DrawerThread *threads;
};

double drawer_bytes(const LanesSampler *sampler, int threads) {
  return threads * ((double)lanes_site_count(&sampler->model) * sizeof(LanesRow) +
                    (double)sampler->ops->work_bytes(sampler, false));
}

Drawer *drawer_create(const LanesSampler *sampler, const LanesRow *weights, uint64_t seed,
                      int threads) {
  Drawer *drawer = NEW(Drawer, 1);
  *drawer = (Drawer){sampler, weights, seed, threads, NEW(DrawerThread, threads)};
#pragma omp parallel for schedule(static, 1) num_threads(threads)
  for (int k = 0; k < threads; k++)
    drawer->threads[k] = (DrawerThread){
        .tile.sites = NEW(LanesRow, lanes_site_count(&sampler->model)),
        .work = lanes_sampler_work(sampler, false),
    };
  return drawer;
}

void drawer_destroy(Drawer *drawer) {
  if (!drawer)
    return;
  for (int k = 0; k < drawer->thread_count; k++) {
    free(drawer->threads[k].tile.sites);
    free(drawer->threads[k].work);
  }
  free(drawer->threads);
  free(drawer);
}

static void store_configurations(const LanesTile *tile, ptrdiff_t sites, int count, int8_t *out) {
  enum { STRETCH = 64 }; /* sites that stay in cache while every lane passes over them */
  for (ptrdiff_t start = 0; start < sites; start += STRETCH)
    for (int l = 0; l < count; l++)
      for (ptrdiff_t site = start; site < MIN(start + STRETCH, sites); site++)
        out[l * sites + site] = (int8_t)tile->sites[site].lane[l];
}

static bool fill_tile(const Drawer *drawer, DrawerThread *thread, int64_t first, int count,
                      const SampleTable *table, int64_t row) {
  const LanesSampler *sampler = drawer->sampler;
  LanesTile *tile = &thread->tile;
  const LanesStream stream = {drawer->seed, LANES_FOR_SAMPLING, (uint64_t)first};
  sampler->ops->draw(sampler, drawer->weights, &stream, tile, thread->work);
  LanesMeasurement measured;
  sampler->model.type->measure(&sampler->model, tile->sites, &measured);

  const size_t bytes = count * sizeof(double);
  memcpy(table_at(table, COLUMN_LOG_Q, row), tile->log_q, bytes);
  memcpy(table_at(table, COLUMN_ENERGY, row), measured.energy, bytes);
  memcpy(table_at(table, COLUMN_MAGNETIZATION, row), measured.magnetization, bytes);
  if (table->data[COLUMN_CONTROL])
    memcpy(table_at(table, COLUMN_CONTROL, row), tile->control, bytes);
  if (table->data[COLUMN_CONFIGURATIONS])
    store_configurations(tile, lanes_site_count(&sampler->model), count,
                         table_at(table, COLUMN_CONFIGURATIONS, row));
  bool finite = true;
  for (int l = 0; l < count; l++)
    finite &= isfinite(tile->log_q[l]) != 0;
  return finite;
}

bool drawer_fill(Drawer *drawer, int64_t first, int64_t count, const SampleTable *table,
                 int64_t row) {
  bool finite = true;
#pragma omp parallel for schedule(guided) num_threads(drawer->thread_count) reduction(& : finite)
  for (int64_t done = 0; done < count; done += LANES_TILE)
    finite &= fill_tile(drawer, &drawer->threads[omp_get_thread_num()], first + done,
                        (int)MIN(count - done, LANES_TILE), table, row + done);
  return finite;
}
