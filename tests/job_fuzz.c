/* For libFuzzer: any bytes are refused, or give jobs that print and read back the same. */
#include "job/scan.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Scan scan;
  LanesError error;
  if (scan_load(&(JobSource){"fuzz.yaml", .text = (const char *)data, .length = size}, &scan,
                &error)) {
    Job again;
    char *text = job_to_stored(&scan.points[scan.count - 1].job);
    if (!job_parse_resolved("printed", text, scan.points[scan.count - 1].job.model.graph, &again,
                            &error))
      abort();
    char *text_again = job_to_stored(&again);
    if (strcmp(text, text_again) != 0)
      abort();
    free(text_again);
    free(text);
  }
  free(scan.points);
  return 0;
}
