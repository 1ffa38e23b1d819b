#include "source/drawer.h"

#include "base/base.h"
#include "measure/inner.h"
#include "source/recorder.h"

#include <math.h>
#include <omp.h>
#include <string.h>

typedef struct {
  _Alignas(64) LanesTile tile;
  void *work;
  Recorder recorder;
  InnerWork inner;
} DrawerThread;

struct Drawer {
  const Sampler *sampler;
  const LanesRow *weights;
  uint64_t seed;
  int thread_count;
  DrawerThread *threads;
  InnerSums inner; /* with no partitions, unless they are added */
};

double drawer_bytes(const Sampler *sampler, int threads) {
  return threads * ((double)model_sites(&sampler->model) * sizeof(LanesRow) +
                    (double)sampler->ops->work_bytes(sampler, false));
}

Drawer *drawer_create(const Sampler *sampler, const LanesRow *weights, const Job *job,
                      int threads) {
  Drawer *drawer = NEW(Drawer, 1);
  *drawer = (Drawer){sampler, weights, job->seed, threads, .threads = NEW(DrawerThread, threads)};
#pragma omp parallel for schedule(static, 1) num_threads(threads)
  for (int k = 0; k < threads; k++)
    drawer->threads[k] = (DrawerThread){
        .tile.sites = NEW(LanesRow, model_sites(&sampler->model)),
        .work = sampler_work(sampler, false),
        .recorder = recorder_create(job),
    };
  return drawer;
}

void drawer_add_inner_sums(Drawer *drawer, const Job *job, const Sampler *conditional,
                           const LanesRow *weights) {
  const Sampler *sampler = drawer->sampler;
  DrawerThread *first = drawer->threads;
  sampler->ops->draw(sampler, drawer->weights, &(LanesStream){drawer->seed, LANES_FOR_PILOT, 0},
                     &first->tile, first->work);
  drawer->inner = inner_sums_of(&job->measure.partitions, job->measure.inner_samples, job->seed,
                                conditional, weights, first->tile.sites);
#pragma omp parallel for schedule(static, 1) num_threads(drawer->thread_count)
  for (int k = 0; k < drawer->thread_count; k++)
    drawer->threads[k].inner = inner_work_create(conditional);
}

void drawer_destroy(Drawer *drawer) {
  if (!drawer)
    return;
  for (int k = 0; k < drawer->thread_count; k++) {
    free(drawer->threads[k].tile.sites);
    free(drawer->threads[k].work);
    recorder_destroy(&drawer->threads[k].recorder);
    inner_work_destroy(&drawer->threads[k].inner);
  }
  free(drawer->threads);
  free(drawer);
}

static bool fill_tile(const Drawer *drawer, DrawerThread *thread, int64_t first, int count,
                      const SampleTable *table, int64_t row) {
  const Sampler *sampler = drawer->sampler;
  LanesTile *tile = &thread->tile;
  const LanesStream stream = {drawer->seed, LANES_FOR_SAMPLING, (uint64_t)first};
  sampler->ops->draw(sampler, drawer->weights, &stream, tile, thread->work);
  recorder_put_tile(&thread->recorder, tile, 0, count, table, row);
  if (drawer->inner.partition_count > 0)
    inner_sums_measure(&drawer->inner, tile->sites, first, count, &thread->inner,
                       table_at(table, COLUMN_INFORMATION, row));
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
