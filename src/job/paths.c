#include "job/paths.h"

#include "base/base.h"

#include <ctype.h>
#include <pwd.h>
#include <string.h>

static int name_length(const char *text) {
  int length = 0;
  while (text[length] == '_' || isalpha((unsigned char)text[length]) ||
         (length > 0 && isdigit((unsigned char)text[length])))
    length++;
  return length;
}

/* An empty value at the start would move the path to the root of the file system. */
static bool append_variable(const char *start, int length, char *path, LanesError *error) {
  char name[KEY_TEXT_BYTES] = "";
  append(name, sizeof name, "%.*s", length, start);
  const char *value = getenv(name);
  if (!value || (!*value && !*path))
    return BAD(error, "the environment variable %.80s is %s; export it, or write $$ for a plain $",
               name, value ? "empty" : "not set");
  append(path, KEY_TEXT_BYTES, "%s", value);
  return true;
}

static bool expand_variables(const char *typed, char *path, LanesError *error) {
  *path = '\0';
  for (const char *c = typed; *c;) {
    const bool braced = c[0] == '$' && c[1] == '{';
    const char *name = c + 1 + braced;
    const int length = *c == '$' ? name_length(name) : 0;
    if ((braced && (length == 0 || name[length] != '}')) || strncmp(c, "$(", 2) == 0)
      return BAD(error,
                 "'%.200s' needs a shell; a path may hold $NAME, ${NAME}, or $$ for a plain $",
                 typed);
    if (length == 0)
      append(path, KEY_TEXT_BYTES, "%c", *c);
    else if (!append_variable(name, length, path, error))
      return false;
    c = length > 0 ? name + length + braced : c + (strncmp(c, "$$", 2) == 0 ? 2 : 1);
  }
  return true;
}

/* With no name, the user's own. */
static bool append_home(const char *start, int length, char *path, LanesError *error) {
  if (length == 0)
    return append_variable("HOME", (int)strlen("HOME"), path, error);
  char name[KEY_TEXT_BYTES] = "";
  append(name, sizeof name, "%.*s", length, start);
  const struct passwd *user = getpwnam(name);
  if (!user)
    return BAD(error, "there is no user %.80s; for a folder of that name, write ./~%.80s", name,
               name);
  append(path, KEY_TEXT_BYTES, "%s", user->pw_dir);
  return true;
}

bool path_expand(const char *typed, char path[KEY_TEXT_BYTES], LanesError *error) {
  char expanded[KEY_TEXT_BYTES];
  if (!expand_variables(typed, expanded, error))
    return false;
  const char *after_home = *expanded == '~' ? strchr(expanded, '/') : NULL;
  *path = '\0';
  if (after_home && !append_home(expanded + 1, (int)(after_home - expanded) - 1, path, error))
    return false;
  append(path, KEY_TEXT_BYTES, "%s", after_home ? after_home : expanded);
  return true;
}

char *path_escape(const char *path) {
  char *typed = NEW(char, 2 * strlen(path) + 1);
  for (char *c = typed; *path; path++) {
    *c++ = *path;
    if (*path == '$')
      *c++ = '$';
  }
  return typed;
}
