#include "app/commands.h"

#include "base/base.h"
#include "store/checkpoint.h"

#include <string.h>

JobSource job_source(const Arguments *arguments, const char *name, const Team *team) {
  return (JobSource){name, arguments->overrides, arguments->override_count, .cores = team->workers,
                     .kept_graph = checkpoint_kept_graph};
}

/* Its bonds are sent only if some rank lacks them. */
static const Graph *share_graph(const Graph *graph, const Team *team) {
  Graph sizes = graph ? *graph : (Graph){0};
  team_broadcast(team, &sizes, sizeof sizes);
  if (sizes.sites == 0)
    return NULL;
  graph = graph_find(sizes.fingerprint);
  double is_lacking = !graph;
  team_max(team, &is_lacking, 1);
  if (is_lacking == 0)
    return graph;
  Bond *bonds = team->rank == 0 ? sizes.bonds : NEW(Bond, sizes.count);
  team_broadcast(team, bonds, sizes.count * sizeof *bonds);
  return team->rank == 0 ? graph : graph_create(sizes.sites, bonds, sizes.count);
}

/* As text, because a job holds pointers. */
bool job_share(Job *job, const Team *team, LanesError *error) {
  char *text = team->rank == 0 ? job_to_stored(job) : NULL;
  size_t bytes = text ? strlen(text) + 1 : 0;
  team_broadcast(team, &bytes, sizeof bytes);
  if (!text)
    text = NEW(char, bytes);
  team_broadcast(team, text, bytes);
  const Graph *graph = share_graph(team->rank == 0 ? job->model.graph : NULL, team);
  const bool ok = team->rank == 0 || job_parse_resolved("rank 0's job", text, graph, job, error);
  team_broadcast(team, &job->resampled, sizeof job->resampled);
  free(text);
  return team_agree(team, ok, error);
}

bool record_share(RunRecord *record, const Team *team, LanesError *error) {
  record->has_survey = true;
  team_broadcast(team, &record->survey, sizeof record->survey);
  team_broadcast(team, &record->training, sizeof record->training);
  team_broadcast(team, &record->conditional, sizeof record->conditional);
  return job_share(&record->job, team, error);
}

bool scan_select(const Scan *scan, int point, int *first, int *end, LanesError *error) {
  *first = MAX(point, 0);
  *end = point == ALL_POINTS ? scan->count : point + 1;
  if (point != ALL_POINTS && !scan->is_scan)
    return LANES_FAIL(error, LANES_BAD_INPUT, "--point needs a job with a scan");
  return point < scan->count ||
         LANES_FAIL(error, LANES_BAD_INPUT, "there is no point %d; the scan's are 0 to %d", point,
                    scan->count - 1);
}
