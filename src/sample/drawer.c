#include "sample/drawer.h"

#include "base/base.h"
#include "sample/recorder.h"

#include <math.h>
#include <omp.h>
#include <string.h>

typedef struct {
  _Alignas(64) LanesTile tile;
  void *work;
  Recorder recorder;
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

Drawer *drawer_create(const LanesSampler *sampler, const LanesRow *weights, const Job *job,
                      int threads) {
  Drawer *drawer = NEW(Drawer, 1);
  *drawer = (Drawer){sampler, weights, job->seed, threads, NEW(DrawerThread, threads)};
#pragma omp parallel for schedule(static, 1) num_threads(threads)
  for (int k = 0; k < threads; k++)
    drawer->threads[k] = (DrawerThread){
        .tile.sites = NEW(LanesRow, lanes_site_count(&sampler->model)),
        .work = lanes_sampler_work(sampler, false),
        .recorder = recorder_create(job),
    };
  return drawer;
}

void drawer_destroy(Drawer *drawer) {
  if (!drawer)
    return;
  for (int k = 0; k < drawer->thread_count; k++) {
    free(drawer->threads[k].tile.sites);
    free(drawer->threads[k].work);
    recorder_destroy(&drawer->threads[k].recorder);
  }
  free(drawer->threads);
  free(drawer);
}

static bool fill_tile(const Drawer *drawer, DrawerThread *thread, int64_t first, int count,
                      const SampleTable *table, int64_t row) {
  const LanesSampler *sampler = drawer->sampler;
  LanesTile *tile = &thread->tile;
  const LanesStream stream = {drawer->seed, LANES_FOR_SAMPLING, (uint64_t)first};
  sampler->ops->draw(sampler, drawer->weights, &stream, tile, thread->work);
  recorder_put_tile(&thread->recorder, tile, count, table, row);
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
