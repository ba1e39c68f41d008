// A note is a line: a word, and maybe a message.
#include "launch/record_notes.h"

#include "base/dictionary.h"
#include "base/error.h"
#include "launch/runner.h"
#include "options/tally.h"
#include "terminal/command_line.h"

#include <stdio.h>
#include <unistd.h>

etf_record_notes etf_relay_notes(const char *path) {
  etf_record_notes found = {0};
  FILE *file = fopen(path, "r");
  char line[1024];
  etf_dictionary said = {0}; // Each tracer may have left the same notes.
  while (file && fgets(line, sizeof line, file)) {
    char *end = strchr(line, '\n');
    if (end)
      *end = '\0';
    found.loaded |= strcmp(line, "loaded") == 0;
    found.created |= strcmp(line, "created") == 0;
    found.recorded |= strcmp(line, "recorded") == 0;
    found.refused |= etf_text_starts_with(etf_text_of(line), "refused ");
    found.has_unsaved_tracer |= etf_text_starts_with(etf_text_of(line), "unsaved ");
    const size_t said_count = said.keys.count;
    if (strchr(line, ' ') && etf_dictionary_add(&said, etf_text_of(line)) >= said_count)
      etf_warn("%s", strchr(line, ' ') + 1);
  }
  etf_dictionary_free(&said);
  if (file)
    fclose(file);
  unlink(path);
  return found;
}

static void warn_of_loss(uint64_t count, const char *noun, const char *cause) {
  if (count)
    etf_warn("lost %s %s%s %s", ETF_GROUPED(count), noun, count == 1 ? "" : "s", cause);
}

bool etf_relay_tally(const char *path, uint32_t *unsaved_tracers) {
  static const char no_room[] =
      "that did not fit in the log; raise --memory-limit, or use -o, --drain or --keep-last";
  etf_tally_file tally = {0};
  FILE *file = fopen(path, "r");
  if (file) {
    (void)!fread(&tally, sizeof tally, 1, file); // What is not read stays 0.
    fclose(file);
  }
  unlink(path);
  *unsaved_tracers = (uint32_t)tally.unsaved_tracers;
  if (*unsaved_tracers)
    etf_warn("the runs of %s %s reached no file", ETF_GROUPED(*unsaved_tracers),
             *unsaved_tracers == 1 ? "tracer" : "tracers");
  warn_of_loss(tally.unsaved_runs, "run", "that could not be written");
  warn_of_loss(tally.dropped_runs, "run", no_room);
  warn_of_loss(tally.dropped_events, "event", no_room);
  return *unsaved_tracers || tally.unsaved_runs || tally.dropped_runs || tally.dropped_events;
}

void etf_explain_silence(const etf_record_notes *found, const char *program, bool adds_tracers) {
  if (found->created)
    etf_warn("nothing was recorded: %s made an ETDumpGen, but the runtime never used it. Give it "
             "to the Module, and build ExecuTorch with -DEXECUTORCH_ENABLE_EVENT_TRACER=ON "
             "-DEXECUTORCH_BUILD_DEVTOOLS=ON",
             program);
  else if (found->loaded && adds_tracers)
    etf_warn("nothing was recorded: %s made no ETDumpGen, and loaded no method to add one to",
             program);
  else if (found->loaded)
    etf_warn("nothing was recorded: %s made no ETDumpGen. With -o FILE, and without "
             "--no-added-tracers, etfast adds one",
             program);
  else
    etf_warn("nothing was recorded: no call of ExecuTorch's in %s reached etfast. If it links "
             "ExecuTorch statically, link "
             "libetfast_etdump.a in place of etdump; if it clears LD_PRELOAD or is etfast itself, "
             "leave that out; if ExecuTorch is "
             "missing, " ETF_INSTALL_ADVICE,
             program);
}
