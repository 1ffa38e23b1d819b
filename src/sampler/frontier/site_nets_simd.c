/* The walk over a graph, which draws, scores and differentiates. */
#include "kernel/dense.h"
#include "kernel/spin_head.h"
#include "kernel/vector.h"
#include "sampler/frontier/site_nets.h"

/* The control variate follows the energy, so its outputs must be large. */
static const float CONTROL_GAIN = 4;

static const LanesRow ZEROS;

/* Twice the field of the drawn neighbours, with the site's own. */
ALWAYS_INLINE void exact_part(const SiteNets *nets, const SiteRows *rows, int turn,
                              LanesRow *result) {
  const Graph *graph = nets->sampler.model.graph;
  const int site = nets->order.sites[turn];
  Vector field[ROW_VECTORS];
  EACH_VECTOR (v)
    field[v] = everywhere(graph->fields[site]);
  for (size_t at = graph->link_starts[site]; at < graph->link_starts[site + 1]; at++) {
    const PairCoupling link = graph->links[at];
    if (nets->order.turns[site + link.delta] > turn)
      continue;
    const LanesRow *other = site_row(rows, site + link.delta);
    EACH_VECTOR (v)
      field[v] += link.J * VECTORS_OF(other)[v];
  }
  EACH_VECTOR (v)
    VECTORS_OF(result)[v] = 2 * field[v];
}

/* The activation is odd. So the net is too, if its first input stands in for every constant. */
ALWAYS_INLINE void read_inputs(const SiteNets *nets, const SiteRows *rows, int turn,
                               LanesRow *record) {
  const int *inputs = nets->order.inputs + (size_t)turn * nets->input_count;
  for (int k = 0; k < nets->input_count; k++) {
    const LanesRow *input = inputs[k] == NO_INPUT ? &ZEROS : site_row(rows, inputs[k]);
    EACH_VECTOR (v)
      VECTORS_OF(record + 1 + k)[v] = VECTORS_OF(input)[v];
  }
  for (int k = 0; nets->sampler.symmetric_by_construction && k < nets->net.depth; k++)
    record[nets->net.layers[k].from] = k > 0 ? record[1] : ZEROS;
}

ALWAYS_INLINE float plain_gain(int turn) {
  return 1 / sqrtf((float)turn + 1);
}

static void add_plain_part(const SiteNets *nets, const SiteNetsTask *task, int turn,
                           LanesRow *output) {
  const float gain = plain_gain(turn);
  LanesRow sum;
  product(1, LANES_TILE, turn,
          (Strided){(const float *)(task->weights + nets->plain_starts[turn]), 0, 1},
          task->rows.sites, &sum, false);
  EACH_LANE (l)
    output->lane[l] += gain * sum.lane[l];
}

/* `slope` is d log q / d output. */
static void differentiate(const SiteNets *nets, const SiteNetsTask *task, int turn,
                          const LanesRow *slope, const LanesRow *surprise, SiteNetsWork *work) {
  const SharedNet *net = &nets->net;
  const size_t first = (size_t)turn * net->weight_rows;
  const float gain = plain_gain(turn);
  LanesRow *outputs = work->record + net->outputs_at, of_plain;
  EACH_LANE (l) {
    outputs[0].lane[l] = slope->lane[l] * task->c->log_q.lane[l];
    outputs[1].lane[l] = surprise->lane[l] * task->c->control.lane[l];
    of_plain.lane[l] = gain * outputs[0].lane[l];
  }
  for (int site = 0; nets->plain_starts && site < turn; site += LANES_TILE)
    SIMD(multiply)(1, LANES_TILE, &of_plain, work->by_sample + site,
                   task->gradient + nets->plain_starts[turn] + site / LANES_TILE, true);
  SIMD(shared_net_backward)(net, task->weights + first, work->record, work->slopes,
                            task->gradient + first);
}

static void visit(const SiteNets *nets, const SiteNetsTask *task, int turn, SpinHead *head,
                  SiteNetsWork *work) {
  const SharedNet *net = &nets->net;
  const UndrawnBonds undrawn = nets->undrawn[turn];
  const float beta = (float)nets->sampler.model.beta * work->beta_fraction;
  LanesRow *spin = (LanesRow *)site_row(&task->rows, nets->order.sites[turn]),
           *outputs = work->record + net->outputs_at, logit, slope = {0};
  exact_part(nets, &task->rows, turn, &logit);
  EACH_LANE (l)
    logit.lane[l] *= beta;
  if (undrawn.range == 0) {
    spin_head_step(head, &logit, spin);
    return;
  }
  read_inputs(nets, &task->rows, turn, work->record);
  SIMD(shared_net_forward)(net, task->weights + (size_t)turn * net->weight_rows, work->record,
                           task->gradient ? work->slopes : NULL);
  if (nets->plain_starts)
    add_plain_part(nets, task, turn, outputs);
  const float gain = beta * undrawn.gain, range = beta * undrawn.range,
              control_gain = CONTROL_GAIN * undrawn.gain;
  EACH_LANE (l) {
    const Squashed rest = squash(gain * outputs[0].lane[l], range);
    logit.lane[l] += rest.value;
    slope.lane[l] = gain * rest.slope;
  }
  spin_head_step(head, &logit, spin);
  EACH_LANE (l) {
    slope.lane[l] *= logit.lane[l];
    logit.lane[l] *= control_gain;
    task->tile->control[l] += logit.lane[l] * outputs[1].lane[l];
  }
  if (task->gradient)
    differentiate(nets, task, turn, &slope, &logit, work);
}

void SIMD(site_nets_walk)(const SiteNets *nets, const SiteNetsTask *task, SiteNetsWork *work) {
  SpinHead head;
  spin_head_start(&head, task->stream);
  for (int site = 0; task->gradient && nets->plain_starts && site < task->end; site += LANES_TILE)
    SIMD(transpose)(MIN(task->end - site, LANES_TILE), LANES_TILE, task->rows.sites + site,
                    work->by_sample + site);
  EACH_LANE (l)
    task->tile->control[l] = 0;
  for (int turn = task->rows.first; turn < task->end; turn++)
    visit(nets, task, turn, &head, work);
  spin_head_finish(&head, task->tile->log_q);
}
