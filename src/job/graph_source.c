#include "job/graph_source.h"

#include "job/couplings_file.h"
#include "job/keys.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool graph_source_same(const Model *a, const Model *b) {
  const Disorder *first = &a->disorder, *second = &b->disorder;
  if (first->kind != DISORDER_FILE || second->kind != DISORDER_FILE || a->type != b->type)
    return false;
  const GraphFactors own = a->type->graph_factors(a), other = b->type->graph_factors(b);
  return strcmp(first->path, second->path) == 0 && first->sign == second->sign &&
         first->first_site == second->first_site &&
         first->repeated_bonds == second->repeated_bonds && own.scale == other.scale &&
         own.field == other.field && lattice_same_kind(&a->lattice, &b->lattice) &&
         (a->lattice.kind == LATTICE_GRAPH || lattice_same(&a->lattice, &b->lattice));
}

static bool is_unchanged(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
         a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* The points of a scan all ask for one file. */
static const Graph *read_once(FILE *file, const Model *model, LanesError *error) {
  static _Thread_local Model latest;
  static _Thread_local struct stat seen;
  struct stat now = {0};
  fstat(fileno(file), &now);
  if (!latest.graph || !graph_source_same(&latest, model) || !is_unchanged(&now, &seen)) {
    latest = *model;
    seen = now;
    latest.graph = couplings_read(file, &model->disorder, &model->lattice,
                                  model->type->graph_factors(model), error);
  }
  return latest.graph;
}

static bool read_or_recover(const JobSource *source, const char *output, Model *model,
                            LanesError *error) {
  const char *path = model->disorder.path;
  FILE *file = fopen(path, "rb");
  if (!file) {
    const int cause = errno;
    model->graph = source->kept_graph ? source->kept_graph(output, model) : NULL;
    return model->graph ||
           BAD(error, "'%s' is not gaussian or bimodal, nor a file: %s", path, strerror(cause));
  }
  model->graph = read_once(file, model, error);
  fclose(file);
  return model->graph || BAD(error, "%s: %s", path, error->message);
}

bool graph_source_find(const JobSource *source, const char *output, Model *model,
                       LanesError *error) {
  if (source->graph)
    model->graph = source->graph;
  else if (disorder_is_drawn(&model->disorder))
    model->graph =
        disorder_draw(&model->disorder, &model->lattice, model->type->graph_factors(model));
  else if (!source->is_stored && !read_or_recover(source, output, model, error))
    return false;
  if (model->graph && model->lattice.kind == LATTICE_GRAPH)
    model->lattice.side[0] = model->graph->sites;
  return (model->graph && model->graph->sites == model_sites(model)) ||
         BAD(error, "the stored couplings do not fit the model");
}
