/* Whose weights each point of a scan starts from.
 *
 * A family is the points that differ only in their model's size and couplings. A point starts from
 * the nearest couplings on the next smaller lattice. Where there is none, or its weights do not
 * carry over, the points of one size form a tree by bisection: the middle one starts afresh, and
 * lends to the middle of each half. */
#include "base/base.h"
#include "job/keys.h"
#include "job/scan.h"

#include <math.h>
#include <string.h>

typedef struct {
  ScanPoint *point;
  char *family;
  double couplings[1 + MAX_COUPLINGS + MAX_TERMS];
} Member;

static int sites_of(const Member *member) {
  return model_sites(&member->point->job.model);
}

/* What is left of the job without its couplings, and with only the proportions of its lattice. */
static Member member_of(ScanPoint *point) {
  Member member = {point, .family = NULL};
  Job job = point->job;
  Model *model = &job.model;
  double *next = member.couplings;
  for (int k = 0; k < MAX_COUPLINGS; k++) {
    *next++ = isnan(model->couplings[k]) ? 0 : model->couplings[k];
    model->couplings[k] = isnan(model->couplings[k]) ? NAN : 0;
  }
  *next++ = model->beta;
  model->beta = 0;
  for (int term = 0; model->type->keys & TAKES_TERMS && term < model->terms.count; term++) {
    *next++ = model->terms.J[term];
    model->terms.J[term] = 0;
  }
  for (int axis = model->lattice.dimensions - 1; axis >= 0; axis--)
    model->lattice.side[axis] = model->lattice.side[axis] * MAX_SIDE / model->lattice.side[0];
  job.train.anchor_every = 0;
  job.train.largest_side = NO_LIMIT;
  job.measure.partitions.count = 0;
  job.seed = point->given_seed;
  *job.output = '\0';
  member.family = job_to_yaml(&job);
  return member;
}

static int by_family_size_and_couplings(const void *first, const void *second) {
  const Member *a = first, *b = second;
  int order = strcmp(a->family, b->family);
  order = order ? order : sites_of(a) - sites_of(b);
  for (size_t k = 0; order == 0 && k < COUNT_OF(a->couplings); k++)
    order = (a->couplings[k] > b->couplings[k]) - (a->couplings[k] < b->couplings[k]);
  return order ? order : strcmp(a->point->name, b->point->name);
}

static const Member *nearest(const Member *member, const Member *first, const Member *end) {
  const Member *best = first;
  double shortest = INFINITY;
  for (const Member *other = first; other < end; other++) {
    double distance = 0;
    for (size_t k = 0; k < COUNT_OF(member->couplings); k++)
      distance += fabs(member->couplings[k] - other->couplings[k]);
    if (distance < shortest) {
      shortest = distance;
      best = other;
    }
  }
  return best;
}

/* NULL for the middle one. */
static const Member *by_bisection(const Member *member, const Member *first, const Member *end) {
  const Member *parent = NULL;
  for (const Member *middle = first + (end - first) / 2; middle != member;
       middle = first + (end - first) / 2) {
    parent = middle;
    if (member < middle)
      end = middle;
    else
      first = middle + 1;
  }
  return parent;
}

/* The members from `first` up to `end` have one size; those from `smaller` up to `first` the next
 * below. */
static void link_size(Scan *scan, const Member *smaller, const Member *first, const Member *end) {
  const int from = first->point->job.sampler.type->lends_from_side;
  const bool grows = smaller < first && from > 0 && !first->point->job.model.graph &&
                     lattice_side(&smaller->point->job.model.lattice) >= from;
  for (const Member *member = first; member < end; member++) {
    const Member *parent =
        grows ? nearest(member, smaller, first) : by_bisection(member, first, end);
    Job *job = &member->point->job;
    const SamplerType *type = job->sampler.type;
    if (parent && parent->point->job.model.graph == job->model.graph &&
        (!type->lends || type->lends(&parent->point->job.model, &job->model))) {
      member->point->parent = (int)(parent->point - scan->points);
      memcpy(job->parent, parent->point->job.output, sizeof job->parent);
    }
  }
}

void scan_choose_parents(Scan *scan) {
  Member *members = NEW(Member, scan->count), *last = members;
  for (ScanPoint *point = scan->points; point < scan->points + scan->count; point++) {
    if (job_has_net(&point->job) && point->job.inherit && point->job.train.steps != 0)
      *last++ = member_of(point);
  }
  qsort(members, last - members, sizeof *members, by_family_size_and_couplings);
  for (const Member *smaller = members, *first = members, *end = members; first < last;
       smaller = first, first = end) {
    while (end < last && sites_of(end) == sites_of(first) &&
           strcmp(end->family, first->family) == 0)
      end++;
    link_size(scan, strcmp(smaller->family, first->family) == 0 ? smaller : first, first, end);
  }
  for (const Member *member = members; member < last; member++) {
    for (int k = member->point->parent; k != NO_PARENT; k = scan->points[k].parent)
      member->point->generation++;
    free(member->family);
  }
  free(members);
}
