/* A drawn site tells of the next one through chains of undrawn sites, and the more so the stronger
 * and shorter those are. So influence spreads from the site, strongest first, and is summed where
 * it meets drawn sites. */
#include "sampler/frontier/site_inputs.h"

/* The search from one site ends after so many links, for each input. */
enum { LINKS_AN_INPUT = 96 };
/* Of the influence that the strongest bonds pass on. */
static const float PASSED_ON = 0.4F;

/* Breadth first, which keeps the border of a sparse graph short. */
static void order_by_breadth(const Graph *graph, SiteInputs *order) {
  bool *is_queued = NEW(bool, graph->sites);
  for (int turn = 0, end = 0, root = 0; turn < graph->sites; turn++) {
    if (turn == end) {
      while (is_queued[root])
        root++;
      is_queued[order->sites[end++] = root] = true;
    }
    const int site = order->sites[turn];
    for (size_t at = graph->link_starts[site]; at < graph->link_starts[site + 1]; at++)
      if (!is_queued[site + graph->links[at].delta])
        is_queued[order->sites[end++] = site + graph->links[at].delta] = true;
  }
  free(is_queued);
}

typedef struct {
  float influence;
  int site;
} Ranked;

static bool comes_first(Ranked a, Ranked b) {
  return a.influence != b.influence ? a.influence > b.influence : a.site > b.site;
}

/* A binary heap. */
typedef struct {
  Ranked *of;
  int count;
} Queue;

static void queue_add(Queue *queue, Ranked one) {
  int at = queue->count++;
  for (; at > 0 && comes_first(one, queue->of[(at - 1) / 2]); at = (at - 1) / 2)
    queue->of[at] = queue->of[(at - 1) / 2];
  queue->of[at] = one;
}

static int queue_take(Queue *queue) {
  const Ranked first = queue->of[0], last = queue->of[--queue->count];
  int at = 0;
  for (int child = 1; child < queue->count; at = child, child = 2 * at + 1) {
    child += child + 1 < queue->count && comes_first(queue->of[child + 1], queue->of[child]);
    if (!comes_first(queue->of[child], last))
      break;
    queue->of[at] = queue->of[child];
  }
  queue->of[at] = last;
  return first.site;
}

typedef struct {
  const Graph *graph;
  const int *turns;
  float usual_coupling;
  float *influences; /* of each site; negative once it has passed its own on */
  int *reached, reached_count;
  Queue queue;
} Search;

/* The site's own bonds to drawn sites count exactly, and need no input. */
static size_t spread(Search *search, int site, int turn) {
  const Graph *graph = search->graph;
  const float own = search->influences[site];
  search->influences[site] = -1;
  for (size_t at = graph->link_starts[site]; at < graph->link_starts[site + 1]; at++) {
    const int other = site + graph->links[at].delta;
    const bool is_drawn = search->turns[other] < turn;
    const float size = fabsf(graph->links[at].J), before = search->influences[other];
    const float passed = own * PASSED_ON * size / (size + search->usual_coupling);
    if (before < 0 || !(passed > 0) || (is_drawn && search->turns[site] == turn))
      continue;
    if (before == 0)
      search->reached[search->reached_count++] = other;
    search->influences[other] += passed;
    if (!is_drawn)
      queue_add(&search->queue, (Ranked){search->influences[other], other});
  }
  return graph->link_starts[site + 1] - graph->link_starts[site];
}

static void choose_for(Search *search, int site, int count, int *inputs) {
  const int turn = search->turns[site];
  Queue *queue = &search->queue;
  search->reached[0] = site;
  search->reached_count = 1;
  search->influences[site] = 1;
  queue->count = 0;
  spread(search, site, turn);
  for (size_t links = 0; queue->count > 0 && links < (size_t)LINKS_AN_INPUT * count;) {
    const int next = queue_take(queue);
    links += search->influences[next] > 0 ? spread(search, next, turn) : 0;
  }
  queue->count = 0;
  for (const int *other = search->reached; other < search->reached + search->reached_count;
       other++) {
    if (search->turns[*other] < turn)
      queue_add(queue, (Ranked){search->influences[*other], *other});
    search->influences[*other] = 0;
  }
  for (int k = 0; k < count; k++)
    inputs[k] = queue->count > 0 ? queue_take(queue) : NO_INPUT;
}

/* Half their mean size. */
static float usual_coupling(const Graph *graph) {
  const size_t links = graph->link_starts[graph->sites];
  double sum = 0;
  for (size_t at = 0; at < links; at++)
    sum += fabsf(graph->links[at].J);
  return (float)(sum / 2 / (double)MAX(links, 1));
}

SiteInputs site_inputs_choose(const Model *model, int count) {
  const Graph *graph = model->graph;
  const int sites = graph->sites;
  SiteInputs chosen = {NEW(int, sites), NEW(int, sites), NEW(int, (size_t)sites *count)};
  for (int turn = 0; turn < sites; turn++)
    chosen.sites[turn] = turn;
  if (model->lattice.kind == LATTICE_GRAPH && !graph_is_dense(graph))
    order_by_breadth(graph, &chosen);
  for (int turn = 0; turn < sites; turn++)
    chosen.turns[chosen.sites[turn]] = turn;
  Search search = {graph,
                   chosen.turns,
                   usual_coupling(graph),
                   NEW(float, sites),
                   NEW(int, sites),
                   .queue = {.of = NEW(Ranked, 2 * sites + LINKS_AN_INPUT * count)}};
  for (int turn = 0; turn < sites; turn++)
    choose_for(&search, chosen.sites[turn], count, chosen.inputs + (size_t)turn * count);
  free(search.queue.of);
  free(search.reached);
  free(search.influences);
  return chosen;
}

void site_inputs_release(SiteInputs *inputs) {
  free(inputs->sites);
  free(inputs->turns);
  free(inputs->inputs);
}
