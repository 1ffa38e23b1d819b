#include "job/document.h"

#include "base/base.h"

#include <string.h>

/* libyaml's time grows as the square of the depth, and as anchors times aliases. */
enum { MAX_DEPTH = 16, MAX_ANCHORS = SCAN_MAX_POINTS, MAX_ALIASES = SCAN_MAX_VALUES };

typedef struct {
  char *name;
  size_t start, size; /* the size is 0 until its node has ended */
} Anchor;

/* A pass over the events that adds up the size which the file would have with no aliases. */
typedef struct {
  const Settings *settings;
  LanesError *error;
  size_t size;
  Anchor *anchors, *open[MAX_DEPTH]; /* NULL for an open node with no anchor */
  int anchor_count, alias_count, depth;
} Survey;

#define COMPLAIN(survey, line, ...) REFUSE((survey)->settings, line, (survey)->error, __VA_ARGS__)

static bool syntax_error(const Settings *settings, const yaml_parser_t *parser, const char *text,
                         size_t length, LanesError *error) {
  int line = (int)parser->problem_mark.line + 1;
  const char *hint = "";
  if (parser->error == YAML_READER_ERROR) { /* which has an offset, but no line */
    for (size_t i = 0; i < parser->problem_offset; i++)
      line += text[i] == '\n';
    hint = "; save the file as UTF-8 text";
  } else if (parser->buffer.pointer && *parser->buffer.pointer == '\t') {
    hint = "; indent with spaces, not tabs";
  } else if (parser->buffer.pointer && *parser->buffer.pointer == '`') {
    hint = "; remove the backticks";
  } else if (parser->context && strstr(parser->context, "flow") && memmem(text, length, "${", 2)) {
    hint = "; between braces or brackets, a path with ${NAME} needs quotes";
  }
  return REFUSE(settings, line, error, "not valid YAML: %s%s",
                parser->problem ? parser->problem : "out of memory", hint);
}

static const Anchor *find_anchor(const Survey *survey, const char *name) {
  for (int k = 0; k < survey->anchor_count; k++)
    if (strcmp(survey->anchors[k].name, name) == 0)
      return &survey->anchors[k];
  return NULL;
}

static bool open_node(Survey *survey, int line, const char *name, size_t size) {
  if (survey->depth == MAX_DEPTH)
    return COMPLAIN(survey, line, "lists and keys nest more than %d deep", MAX_DEPTH);
  if (name && survey->anchor_count == MAX_ANCHORS)
    return COMPLAIN(survey, line, "a job may have at most %d anchors", MAX_ANCHORS);
  if (name && find_anchor(survey, name))
    return COMPLAIN(survey, line, "the anchor &%.80s is defined twice", name);
  Anchor *anchor = name ? &survey->anchors[survey->anchor_count++] : NULL;
  if (anchor)
    *anchor = (Anchor){text_of("%s", name), .start = survey->size};
  survey->open[survey->depth++] = anchor;
  survey->size += size;
  return true;
}

static bool close_node(Survey *survey) {
  Anchor *anchor = survey->open[--survey->depth];
  if (anchor)
    anchor->size = survey->size - anchor->start;
  return true;
}

static bool add_alias(Survey *survey, int line, const char *name) {
  const Anchor *anchor = find_anchor(survey, name);
  if (!anchor)
    return COMPLAIN(survey, line, "the alias *%.80s has no anchor &%.80s before it", name, name);
  if (anchor->size == 0)
    return COMPLAIN(survey, line, "the alias *%.80s contains itself", name);
  if (++survey->alias_count > MAX_ALIASES)
    return COMPLAIN(survey, line, "a job may have at most %d aliases", MAX_ALIASES);
  survey->size += anchor->size;
  return survey->size <= JOB_MAX_BYTES ||
         COMPLAIN(survey, line, "with the alias *%.80s written out, the job is larger than 1 MiB",
                  name);
}

static bool add_event(Survey *survey, const yaml_event_t *event) {
  const int line = (int)event->start_mark.line + 1;
  switch (event->type) {
  case YAML_ALIAS_EVENT:
    return add_alias(survey, line, (const char *)event->data.alias.anchor);
  case YAML_SCALAR_EVENT:
    return open_node(survey, line, (const char *)event->data.scalar.anchor,
                     event->data.scalar.length + 1) &&
           close_node(survey);
  case YAML_SEQUENCE_START_EVENT:
    return open_node(survey, line, (const char *)event->data.sequence_start.anchor, 1);
  case YAML_MAPPING_START_EVENT:
    return open_node(survey, line, (const char *)event->data.mapping_start.anchor, 1);
  case YAML_SEQUENCE_END_EVENT:
  case YAML_MAPPING_END_EVENT:
    return close_node(survey);
  default:
    return true;
  }
}

static void start_parser(yaml_parser_t *parser, const char *text, size_t length) {
  yaml_parser_initialize(parser);
  yaml_parser_set_input_string(parser, (const unsigned char *)text, length);
}

static bool is_within_bounds(const Settings *settings, const char *text, size_t length,
                             LanesError *error) {
  Survey survey = {settings, error, .anchors = NEW(Anchor, MAX_ANCHORS)};
  yaml_parser_t parser;
  start_parser(&parser, text, length);
  bool ok = true;
  for (bool has_ended = false; ok && !has_ended;) {
    yaml_event_t event;
    ok = yaml_parser_parse(&parser, &event) ? add_event(&survey, &event)
                                            : syntax_error(settings, &parser, text, length, error);
    has_ended = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
  for (int k = 0; k < survey.anchor_count; k++)
    free(survey.anchors[k].name);
  free(survey.anchors);
  return ok;
}

const char *node_text(const yaml_node_t *node) {
  if (node->type != YAML_SCALAR_NODE)
    return NULL;
  const char *text = (const char *)node->data.scalar.value;
  const bool plain = node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  return plain && (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0) ? "" : text;
}

/* Skips empty documents. At the end of the stream, there is no root. */
static bool load_next(yaml_parser_t *parser, yaml_document_t *document) {
  while (yaml_parser_load(parser, document)) {
    const yaml_node_t *root = yaml_document_get_root_node(document);
    if (!root || !node_text(root) || *node_text(root))
      return true;
    yaml_document_delete(document);
  }
  return false;
}

bool document_load(const Settings *settings, const char *text, size_t length,
                   yaml_document_t *document, LanesError *error) {
  if (!is_within_bounds(settings, text, length, error))
    return false;
  yaml_parser_t parser;
  yaml_document_t second = {0};
  start_parser(&parser, text, length);
  const bool loaded = load_next(&parser, document) && load_next(&parser, &second);
  const yaml_node_t *extra = yaml_document_get_root_node(&second);
  const bool ok = !loaded ? syntax_error(settings, &parser, text, length, error)
                          : !extra || REFUSE(settings, node_line(extra), error,
                                             "a second YAML document starts here; a file holds "
                                             "one job");
  if (!ok)
    yaml_document_delete(document);
  yaml_document_delete(&second);
  yaml_parser_delete(&parser);
  return ok;
}

static bool is_merge_key(const yaml_node_t *key) {
  return node_text(key) && strcmp(node_text(key), "<<") == 0;
}

/* Leaves out the keys that earlier mappings have given. */
static bool add_own_pairs(const Settings *settings, yaml_document_t *document,
                          const yaml_node_t *mapping, Pairs *pairs, LanesError *error) {
  const int earlier = pairs->count;
  for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
       pair < mapping->data.mapping.pairs.top; pair++) {
    const yaml_node_t *key = yaml_document_get_node(document, pair->key);
    if (!node_text(key))
      return REFUSE(settings, node_line(key), error, "a key must be a plain name");
    bool is_new = !is_merge_key(key);
    for (int k = 0; is_new && k < earlier; k++)
      is_new = strcasecmp(node_text(key),
                          node_text(yaml_document_get_node(document, pairs->of[k].key))) != 0;
    if (is_new && pairs->count == MAPPING_MAX_KEYS)
      return REFUSE(settings, node_line(key), error, "more than %d keys stand side by side here",
                    MAPPING_MAX_KEYS);
    if (is_new)
      pairs->of[pairs->count++] = *pair;
  }
  return true;
}

typedef struct {
  int *of, count;
} NodeStack;

static void push(NodeStack *stack, int node) {
  stack->of = resize(stack->of, stack->count + 1, sizeof *stack->of);
  stack->of[stack->count++] = node;
}

/* What the mapping merges, with the first on top. */
static void push_merged(yaml_document_t *document, const yaml_node_t *mapping, NodeStack *stack) {
  for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.top;
       pair > mapping->data.mapping.pairs.start; pair--) {
    if (!is_merge_key(yaml_document_get_node(document, pair[-1].key)))
      continue;
    const yaml_node_t *value = yaml_document_get_node(document, pair[-1].value);
    if (value->type != YAML_SEQUENCE_NODE)
      push(stack, pair[-1].value);
    else
      for (const int *item = value->data.sequence.items.top;
           item > value->data.sequence.items.start; item--)
        push(stack, item[-1]);
  }
}

bool document_pairs(const Settings *settings, yaml_document_t *document, const yaml_node_t *mapping,
                    Pairs *pairs, LanesError *error) {
  NodeStack stack = {0};
  bool ok = true;
  pairs->count = 0;
  while (ok && mapping) {
    ok = mapping->type == YAML_MAPPING_NODE
             ? add_own_pairs(settings, document, mapping, pairs, error)
             : REFUSE(settings, node_line(mapping), error,
                      "<< merges keys, and this is a value or a list");
    if (ok)
      push_merged(document, mapping, &stack);
    mapping = stack.count ? yaml_document_get_node(document, stack.of[--stack.count]) : NULL;
  }
  free(stack.of);
  return ok;
}

/* A node has one place of its own, and one more for each alias. */
static int *count_places(const yaml_document_t *document) {
  int *places = NEW(int, document->nodes.top - document->nodes.start + 1);
  for (const yaml_node_t *node = document->nodes.start; node < document->nodes.top; node++) {
    if (node->type == YAML_SEQUENCE_NODE)
      for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
           item++)
        places[*item]++;
    if (node->type == YAML_MAPPING_NODE)
      for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
           pair < node->data.mapping.pairs.top; pair++)
        places[pair->value]++;
  }
  return places;
}

bool document_defines_aliases(yaml_document_t *document, yaml_node_pair_t pair) {
  if (pair.value < pair.key) /* an alias, as nodes are numbered in the order written */
    return false;
  int *places = count_places(document);
  const yaml_node_t *value = yaml_document_get_node(document, pair.value);
  int used = 0, unused = 0;
  if (value->type == YAML_MAPPING_NODE)
    for (const yaml_node_pair_t *inner = value->data.mapping.pairs.start;
         inner < value->data.mapping.pairs.top; inner++)
      ++*(inner->value > inner->key && places[inner->value] > 1 ? &used : &unused);
  const bool defines = places[pair.value] > 1 || (used > 0 && unused == 0);
  free(places);
  return defines;
}
