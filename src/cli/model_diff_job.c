// The flags of that form.
#include "cli/model_diff_job.h"

#include "terminal/file_guard.h"

#include <math.h>

#define FIELD(name) offsetof(etf_model_diff_job, name)

static const etf_option options[] = {
    {"--seconds", "N", "give up on a clear answer after this long (default 60)", &etf_seconds_type,
     FIELD(seconds)},
    {"--runs", "N", "timed runs of each model in each process (default: by its speed)",
     &etf_optional_count_type, FIELD(runs), .topic = ETF_TOPIC_RUNNING},
    {"--etrecord", "FILE", "for --by, the models' ETRecord; twice for two", &etf_input_files_type,
     FIELD(etrecords)},
    {"--data-after", "FILE.ptd", "the second model's weights, if they are not those of --data",
     &etf_input_files_type, FIELD(data_after), .topic = ETF_TOPIC_INPUTS},
    {"--save-before", "FILE", "save the first model's dump", &etf_output_file_type,
     FIELD(dump_paths[0]), .topic = ETF_TOPIC_RUNNING},
    {"--save-after", "FILE", "save the second model's dump", &etf_output_file_type,
     FIELD(dump_paths[1]), .topic = ETF_TOPIC_RUNNING},
    {0}};

const etf_command etf_model_diff_description = {
    .name = "diff",
    .summary = "With two models, it measures both itself",
    .operands = "BEFORE.pte AFTER.pte",
    .details =
        "The models take turns within a process, and fresh processes are started until the answer\n"
        "is clear or the time is up. The change in latency comes with a confidence interval.",
    .examples = "  etfast diff main.pte branch.pte --fail-above 5 --format markdown\n"
                "  etfast diff fp32.pte int8.pte --threads 1 --by module \\\n"
                "    --etrecord fp32.etrecord --etrecord int8.etrecord\n",
    .groups = {{etf_gate_options, FIELD(gate)}, {options}, {etf_workload_options, FIELD(work)}},
    ETF_DEFAULT_FLAGS(etf_model_diff_job, .gate.limit_percent = NAN, .seconds = 60),
    .min_operands = 2,
    .max_operands = 2};

bool etf_names_a_model(char *const *words) {
  for (char *const *word = words; *word; word++)
    if (strcmp(*word, "--before") == 0)
      return false;
  for (const char *last = ""; *words; last = *words++)
    if (**words != '-' && strcmp(last, "--pte") != 0 && strcmp(last, "-o") != 0 &&
        strcmp(last, "--output") != 0 && etf_is_model_path(*words))
      return true;
  return false;
}
