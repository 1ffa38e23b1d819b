/* A model as JSON: its keys, spelt as a job spells them. */
#include "job/keys.h"
#include "output/json.h"

#include <string.h>

static json_t *values_of(const SiteValues *values) {
  json_t *all = json_array();
  for (int c = values->count - 1; c >= 0; c--)
    json_array_append_new(all, json_real(values->of[c]));
  return all;
}

static json_t *order_of(const Model *model) {
  json_t *all = json_array();
  for (int wave = 0; wave < model->order.count; wave++) {
    json_t *k = json_array();
    for (int axis = 0; axis < model->lattice.dimensions; axis++)
      json_array_append_new(k, json_real(model->order.k[wave][axis]));
    json_array_append_new(all, k);
  }
  return all;
}

/* NULL for an optional key that is left out. */
static json_t *value_of(const JobKey *key, const Job *job) {
  if (key->kind == KEY_VALUES)
    return values_of(&job->model.values);
  if (key->kind == KEY_ORDER)
    return order_of(&job->model);
  char text[KEY_TEXT_BYTES], *end = NULL;
  key_format(key, job, text);
  const double number = strtod(text, &end);
  if (key_is_number(key) && !*end)
    return key_is_whole(key) ? json_integer((json_int_t)number) : json_real(number);
  if (key_takes_list(key))
    return json_loads(text, 0, NULL);
  return strcmp(text, "none") == 0 ? NULL : json_path(text);
}

/* `name` has dots between the objects that lead to it. */
static void set_nested(json_t *object, KeyName name, json_t *value) {
  char *rest = name.text;
  while (strchr(rest, '.'))
    object = json_member(object, strsep(&rest, "."));
  json_object_set_new(object, rest, value);
}

json_t *json_model(const Model *model) {
  Job *job = NEW(Job, 1);
  job->model = *model;
  json_t *sections = json_object(), *all = json_incref(json_member(sections, "model"));
  for (const JobKey *listed = job_keys; key_is_in(listed, "model"); listed++) {
    const JobKey key = key_in_job(listed, job);
    json_t *value = key_applies(listed, job) ? value_of(&key, job) : NULL;
    if (value)
      set_nested(sections, key_name(listed, job), value);
  }
  json_object_set_new(all, "beta", json_real(model->beta)); /* 1 where it is no key */
  if (model->lattice.kind == LATTICE_GRAPH)
    json_object_set_new(all, "sites", json_integer(model_sites(model)));
  json_decref(sections);
  free(job);
  return all;
}
