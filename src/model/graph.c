#include "model/graph.h"

#include "base/base.h"

#include <libdeflate.h>
#include <math.h>
#include <pthread.h>

static struct {
  pthread_mutex_t lock;
  const Graph **of;
  int count;
  double bytes;
} made = {.lock = PTHREAD_MUTEX_INITIALIZER};

int bond_order(const void *first, const void *second) {
  const Bond *a = first, *b = second;
  return a->later != b->later ? a->later - b->later : a->earlier - b->earlier;
}

static uint64_t fingerprint_of(int sites, const Bond *bonds, size_t count) {
  const size_t bytes = count * sizeof *bonds;
  return (uint64_t)libdeflate_crc32(sites, bonds, bytes) << 32 |
         libdeflate_adler32(1, bonds, bytes);
}

static void count_links(Graph *graph) {
  for (const Bond *bond = graph->bonds; bond < graph->bonds + graph->count; bond++) {
    graph->starts[bond->later + 1]++;
    graph->link_starts[bond->later + 1] += bond->earlier != bond->later;
    graph->link_starts[bond->earlier + 1] += bond->earlier != bond->later;
  }
  for (int site = 0; site < graph->sites; site++) {
    graph->starts[site + 1] += graph->starts[site];
    graph->link_starts[site + 1] += graph->link_starts[site];
  }
}

static void add_links(Graph *graph) {
  int *filled = NEW(int, graph->sites);
  double *ranges = NEW(double, graph->sites);
  graph->links = NEW(PairCoupling, graph->link_starts[graph->sites]);
  for (const Bond *bond = graph->bonds; bond < graph->bonds + graph->count; bond++) {
    const int ends[2] = {bond->earlier, bond->later};
    if (ends[0] == ends[1]) {
      graph->fields[ends[0]] = (float)bond->J;
      graph->has_fields |= bond->J != 0;
      ranges[ends[0]] += 2 * fabs(bond->J);
    }
    for (int k = 0; k < 2 && ends[0] != ends[1]; k++) {
      graph->links[graph->link_starts[ends[k]] + filled[ends[k]]++] =
          (PairCoupling){ends[!k] - ends[k], (float)bond->J};
      ranges[ends[k]] += 2 * fabs(bond->J);
    }
  }
  for (int site = 0; site < graph->sites; site++)
    graph->site_range = fmax(graph->site_range, ranges[site]);
  free(ranges);
  free(filled);
}

const Graph *graph_find(uint64_t fingerprint) {
  const Graph *found = NULL;
  pthread_mutex_lock(&made.lock);
  for (int k = made.count - 1; k >= 0 && !found; k--)
    found = made.of[k]->fingerprint == fingerprint ? made.of[k] : NULL;
  pthread_mutex_unlock(&made.lock);
  return found;
}

const Graph *graph_create(int sites, Bond *bonds, size_t count) {
  const uint64_t fingerprint = fingerprint_of(sites, bonds, count);
  const Graph *earlier = graph_find(fingerprint);
  if (earlier) {
    free(bonds);
    return earlier;
  }
  Graph *graph = NEW(Graph, 1);
  *graph = (Graph){sites,
                   count,
                   bonds,
                   .starts = NEW(size_t, sites + 1),
                   .link_starts = NEW(size_t, sites + 1),
                   .fields = NEW(float, sites),
                   .fingerprint = fingerprint};
  count_links(graph);
  add_links(graph);
  pthread_mutex_lock(&made.lock);
  made.of = resize((void *)made.of, made.count + 1, sizeof(const Graph *));
  made.of[made.count++] = graph;
  made.bytes += (double)count * (sizeof(Bond) + 2 * sizeof(PairCoupling)) +
                (double)sites * (2 * sizeof(size_t) + sizeof(float));
  pthread_mutex_unlock(&made.lock);
  return graph;
}

void graphs_forget(void) {
  for (; made.count > 0; made.count--) {
    const Graph *graph = made.of[made.count - 1];
    free(graph->bonds);
    free(graph->starts);
    free(graph->links);
    free(graph->link_starts);
    free(graph->fields);
    free((void *)graph);
  }
  made.bytes = 0;
}

double graph_bytes_in_use(void) {
  pthread_mutex_lock(&made.lock);
  const double bytes = made.bytes;
  pthread_mutex_unlock(&made.lock);
  return bytes;
}
