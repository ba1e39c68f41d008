// What the system says is asked once, since a program may make a tracer for each request.
#include "options/context.h"

#include "format/tags.h"
#include "os/system.h"
#include "record/tagged.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MIN_LOG_BYTES = 4 * ETF_MAX_CONTEXT_BYTES };

static char machine[512];

static void describe_machine(void) {
  char processor[128], system[200];
  etf_system_processor(processor, sizeof processor);
  etf_system_describe(system, sizeof system);
  snprintf(machine, sizeof machine, "cpu=%s\ncpus=%zu\nsystem=%s\n",
           *processor ? processor : ETF_NOT_KNOWN, etf_system_processor_count(), system);
}

void etf_context_store(etf_recorder *recorder, const etf_recording *recording, etf_text facts) {
  if (!recorder->log || recorder->log->size_bytes < MIN_LOG_BYTES)
    return;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, describe_machine);
  char date[16] = "", text[ETF_MAX_CONTEXT_BYTES];
  const time_t now = time(NULL);
  struct tm day;
  if (gmtime_r(&now, &day))
    strftime(date, sizeof date, "%Y-%m-%d", &day);
  memcpy(text, facts.data, facts.size_bytes);
  char *own = text + facts.size_bytes;
  const size_t room_bytes = sizeof text - facts.size_bytes;
  snprintf(own, room_bytes, "etfast=" ETF_VERSION "\n%sdate=%s\n%s%s", machine, date,
           recording->kernels_only ? "detail=kernels\n" : "",
           ETF_HAS_COUNTER && recording->orders_clock ? "clock=ordered\n" : "");
  if (*recording->ignored)
    snprintf(own + strlen(own), room_bytes - strlen(own), "ignored=%s\n", recording->ignored);
  for (const char *note = recording->notes; *note; note = strchr(note, '\n') + 1)
    snprintf(own + strlen(own), room_bytes - strlen(own), "note.%.*s\n", (int)strcspn(note, "\n"),
             note);
  etf_log_add_to_preamble(recorder, ETF_TAG_CONTEXT, text,
                          (uint32_t)(facts.size_bytes + strlen(own)));
}
