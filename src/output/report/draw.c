#include "output/report/draw.h"
#include "store/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* With no shell, and without the user's own settings. False if it cannot be started. */
static bool run_gnuplot(const char *folder, const char *name) {
  enum { NOT_STARTED = 127 };
  Path script = path_of("%s.gp", name);
  const pid_t child = fork();
  if (child == 0) {
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO); /* it warns of flat data */
    if (chdir(folder) == 0)
      execvp("gnuplot", (char *[]){"gnuplot", "-d", script.text, NULL});
    _exit(NOT_STARTED);
  }
  int status = 0;
  const bool ended = child > 0 && waitpid(child, &status, 0) == child;
  if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_STARTED)
    return false;
  if (!ended || status != 0) {
    fprintf(stderr, "note: gnuplot could not draw %s\n", name);
    unlink(path_of("%s/%s.svg", folder, name).text);
  }
  return true;
}

static bool save(Plot *plot, const char *folder, LanesError *error) {
  char *script = plot_finish(plot);
  const bool ok =
      folder_write_text(path_of("%s/%s.dat", folder, plot->name).text, plot->data.text, error) &&
      folder_write_text(path_of("%s/%s.gp", folder, plot->name).text, script, error);
  free(script);
  return ok;
}

bool gallery_draw(Gallery *gallery, const char *folder, bool *drawn, LanesError *error) {
  *drawn = true;
  for (Plot *plot = gallery->first; plot; plot = plot->next) {
    if (plot->series_count > 0 && !save(plot, folder, error))
      return false;
    *drawn = *drawn && (plot->series_count == 0 || run_gnuplot(folder, plot->name));
  }
  return true;
}
