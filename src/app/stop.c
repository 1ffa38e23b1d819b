#include "app/stop.h"

#include "base/base.h"
#include "store/heartbeat.h"

#include <signal.h>

static double started;

static void note_signal(int number) {
  stop_signal = number;
}

void stop_watch(void) {
  started = clock_seconds();
  const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  sigaction(SIGUSR1, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGINT, &action, NULL);
  signal(SIGXFSZ, SIG_IGN); /* past a file size limit, let the write fail and be reported */
}

Pulse stop_pulse(const Job *job, const Team *team) {
  const double now = clock_seconds() - started;
  double values[] = {now, stop_signal, job->wall_time != NO_LIMIT && now >= job->wall_time,
                     heartbeat_was_removed()};
  team_max(team, values, COUNT_OF(values));
  return (Pulse){values[0], (int)values[1], values[2] + values[3] > 0, values[3] > 0};
}

bool stop_is_evicted(const Team *team) {
  double evicted = heartbeat_was_removed();
  team_max(team, &evicted, 1);
  return evicted > 0;
}

bool stop_report(const Pulse *pulse, const char *place, LanesError *error) {
  if (pulse->evicted)
    return LANES_FAIL(
        error, LANES_FAILED,
        "stopped %s, because the scan's folder was removed, or another lanes took it over", place);
  const char *cause = pulse->signal == SIGUSR1   ? "SIGUSR1"
                      : pulse->signal == SIGTERM ? "SIGTERM"
                      : pulse->signal == SIGINT  ? "SIGINT"
                                                 : "wall_time";
  return LANES_FAIL(error, LANES_STOPPED, "stopped by %s %s; the same command continues", cause,
                    place);
}
