/* `lanes run`, `train` and `sample`: shares a job's points among groups of ranks, and runs them. */
#include "app/commands.h"
#include "app/needs.h"
#include "app/parent.h"
#include "app/run.h"
#include "app/stop.h"
#include "base/base.h"
#include "store/checkpoint.h"
#include "store/scan_folder.h"

#include <stdio.h>
#include <string.h>

/* One group's view. Only its rank 0 has the scan. */
typedef struct {
  Scan scan;
  StageRange stages;
  Team team;
} Group;

/* A point's failures other than bad input are its own, and so is one that is running. */
static bool check_point(Job job, StageRange stages, RunStatus *status, LanesError *error) {
  status->stage = STAGE_FINISHED;
  if (lock_may_be_held(job.output))
    return true;
  if (!run_status_for_job(&job, false, status, error))
    return error->status != LANES_BAD_INPUT;
  return (status->stage >= stages.first ||
          LANES_FAIL(error, LANES_BAD_INPUT,
                     "training in %s has not finished; use lanes train or lanes run",
                     job.output)) &&
         (status->stage != STAGE_NEW || parent_check(&job, error));
}

/* One stored point shows what the scan's other keys were, whichever points are asked for now. */
static bool check_witness(const Scan *scan, RunStatus *status, LanesError *error) {
  PathList stored = folder_list_points(scan->output);
  int k = 0;
  while (k < stored.count && !checkpoint_read(stored.of[k], &status->record, NULL, NULL, error))
    k++;
  const ScanPoint *same = scan->points, *end = same + scan->count;
  while (k < stored.count && same < end && strcmp(same->name, strrchr(stored.of[k], '/') + 1) != 0)
    same++;
  Job job = same < end ? same->job : scan->points->job;
  const bool ok = k == stored.count ||
                  (same < end ? job_continue(&job, &status->record.job, error)
                              : job_fits_scan(&job, &scan->scanned, &status->record.job, error));
  path_list_release(&stored);
  return ok;
}

/* On rank 0 of all. A scan is refused as a whole, before any point has written anything. */
static bool check_points(const Scan *scan, int first, int end, StageRange stages, const Team *team,
                         LanesError *error) {
  if (folder_has_checkpoint(scan->output) ||
      (path_exists(scan->output) && !path_is_folder(scan->output)))
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "%s is a file or holds a single run, and this job is a scan. Choose another "
                      "folder with --set output=FOLDER",
                      scan->output);
  RunStatus *status = NEW(RunStatus, 1);
  DiskNeeds disk = {0};
  bool ok = check_witness(scan, status, error);
  for (const ScanPoint *point = scan->points + first; ok && point < scan->points + end; point++) {
    Needs needs = {0};
    status->samples.count = 0;
    ok = check_point(point->job, stages, status, error) &&
         needs_estimate(&point->job, team, &needs, error);
    needs.memory += scan_bytes(scan);
    ok = ok && needs_fit_node(&needs, team, error);
    if (ok && status->stage <= stages.last)
      needs_add_disk(&disk, &needs, &point->job, status->samples.count);
  }
  free(status);
  return ok && needs_fit_disk(&disk, scan->output, error);
}

/* Every point's folder is made at once, so that `lanes status` shows the whole scan. */
static bool open_scan(const Scan *scan, int point, const Team *team, FolderLock *lock,
                      LanesError *error) {
  bool ok = folder_create(scan->output, error);
  if (ok && point == ALL_POINTS)
    ok = run_lock_scan(scan->output, team, lock, error);
  for (int k = 0; ok && k < scan->count; k++)
    ok = folder_create(scan->points[k].job.output, error);
  return ok;
}

/* On a group's rank 0: the ancestor that is `up` generations above a point. */
static const ScanPoint *ancestor(const Scan *scan, int point, int up) {
  while (up-- > 0)
    point = scan->points[point].parent;
  return &scan->points[point];
}

/* A point that has not begun trains its ancestors first, or waits for whoever does. */
static bool run_point(Group *group, int point, LanesError *error) {
  const Team *team = &group->team;
  int generations = 0;
  for (int k = point; team->rank == 0 && group->scan.points[k].parent != NO_PARENT &&
                      !folder_has_checkpoint(group->scan.points[k].job.output);
       k = group->scan.points[k].parent)
    generations++;
  team_broadcast(team, &generations, sizeof generations);
  for (int up = generations; up >= 0; up--) {
    const Job *job = team->rank == 0 ? &ancestor(&group->scan, point, up)->job : NULL;
    if (!run_stages(job, up ? (StageRange){STAGE_NEW, STAGE_TRAINING} : group->stages,
                    up ? LOCK_GUEST : LOCK_OWNER, team, error))
      return false;
  }
  return true;
}

/* Parents first, and then the large, so that points which run side by side take about as long. */
static int by_turn(const void *first, const void *second, void *points) {
  const ScanPoint *a = (ScanPoint *)points + *(const int *)first,
                  *b = (ScanPoint *)points + *(const int *)second;
  const int larger = model_sites(&b->job.model) - model_sites(&a->job.model);
  return a->generation != b->generation ? a->generation - b->generation
         : larger                       ? larger
                                        : (int)(a - b);
}

/* A point that fails is reported, and the others go on. */
static bool run_share(Group *group, const int *order, int count, int number, int groups,
                      LanesError *error) {
  int failures = 0;
  for (int turn = number; group->team.rank == 0 && turn < count; turn += groups)
    lock_start_watching(group->scan.points[order[turn]].job.output);
  for (int turn = number; turn < count; turn += groups) {
    if (run_point(group, order[turn], error))
      continue;
    if (error->status == LANES_STOPPED || count == 1 || stop_is_evicted(&group->team))
      return false;
    if (group->team.rank == 0)
      fprintf(stderr, "lanes: %s: %s\n", group->scan.points[order[turn]].name, error->message);
    failures++;
  }
  return failures == 0 ||
         LANES_FAIL(error, LANES_FAILED,
                    "some points of the scan have failed; the same command tries them again");
}

/* On rank 0 of all. Lists the points to run. */
static bool prepare(const JobSource *source, int point, Group *group, const Team *team,
                    FolderLock *lock, int **order, int *count, LanesError *error) {
  Scan *scan = &group->scan;
  int first = 0, end = 0;
  if (!scan_load(source, scan, error) || !scan_select(scan, point, &first, &end, error))
    return false;
  if (scan->is_scan && !(check_points(scan, first, end, group->stages, team, error) &&
                         open_scan(scan, point, team, lock, error)))
    return false;
  *order = NEW(int, end - first);
  for (*count = 0; *count < end - first; ++*count)
    (*order)[*count] = first + *count;
  qsort_r(*order, *count, sizeof **order, by_turn, scan->points);
  return true;
}

static void *share(const Team *team, const void *data, size_t bytes) {
  void *copy = allocate(bytes, 1);
  if (data && team->rank == 0)
    memcpy(copy, data, bytes);
  team_broadcast(team, copy, bytes);
  return copy;
}

/* From rank 0 of all to that of each group, whose node may have other variables and files. */
static bool share_scan(Group *group, const Team *team, LanesError *error) {
  Scan *scan = &group->scan;
  const bool sends = team->rank == 0, receives = !sends && group->team.rank == 0;
  int count = scan->count;
  team_broadcast(team, &count, sizeof count);
  if (receives)
    *scan = (Scan){.count = count, .points = NEW(ScanPoint, count)};
  for (int k = 0; k < count; k++) {
    ScanPoint point = sends ? scan->points[k] : (ScanPoint){0};
    team_broadcast(team, &point, sizeof point);
    Job job = point.job;
    if (!job_share(&job, team, error))
      return false;
    job.given = point.job.given; /* the text does not say these two */
    job.ignores_train = point.job.ignores_train;
    point.job = job;
    if (receives)
      scan->points[k] = point;
  }
  return true;
}

static bool run_groups(Group *group, const int *listed, int count, int groups, const Team *team,
                       LanesError *error) {
  team_broadcast(team, &count, sizeof count);
  int *order = share(team, listed, count * sizeof *order), number = 0;
  groups = MIN(MIN(groups ? groups : team->ranks, team->ranks), count);
  group->team = team_split(team, groups, &number);
  const bool ok = (groups == 1 || share_scan(group, team, error)) &&
                  run_share(group, order, count, number, groups, error);
  if (groups > 1)
    team_wait_quietly(team);
  team_release(&group->team);
  free(order);
  /* Work that is only stopped goes on, whatever else has failed. */
  return team_agree(team, ok || error->status != LANES_STOPPED, error) &&
         team_agree(team, ok, error);
}

static bool run_points(const JobSource *source, int point, int groups, StageRange stages,
                       const Team *team, LanesError *error) {
  Group group = {.stages = stages};
  FolderLock lock = {0};
  int *order = NULL, count = 0;
  const bool ok = team_agree(team,
                             team->rank > 0 ||
                                 prepare(source, point, &group, team, &lock, &order, &count, error),
                             error) &&
                  run_groups(&group, order, count, groups, team, error);
  lock_release(&lock);
  free(group.scan.points);
  free(order);
  return ok;
}

bool run_job(const JobSource *source, const Team *team, LanesError *error) {
  return run_points(source, ALL_POINTS, 0, (StageRange){STAGE_NEW, STAGE_SAMPLING}, team, error);
}

static bool run_operand(const Arguments *arguments, const Team *team, StageRange stages,
                        LanesError *error) {
  const JobSource source = job_source(arguments, arguments->operands[0], team);
  return run_points(&source, arguments->point, arguments->groups, stages, team, error);
}

bool command_run(const Arguments *arguments, const Team *team, LanesError *error) {
  return run_operand(arguments, team, (StageRange){STAGE_NEW, STAGE_SAMPLING}, error);
}

bool command_train(const Arguments *arguments, const Team *team, LanesError *error) {
  return run_operand(arguments, team, (StageRange){STAGE_NEW, STAGE_TRAINING}, error);
}

bool command_sample(const Arguments *arguments, const Team *team, LanesError *error) {
  return run_operand(arguments, team, (StageRange){STAGE_SAMPLING, STAGE_SAMPLING}, error);
}
