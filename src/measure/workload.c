// Flags that say how to run a model.
#include "measure/workload.h"

#include "base/numbers.h"
#include "base/text.h"
#include "os/system.h"

#include <stdlib.h>

enum { MAX_THREADS = 1024 };
static const double MAX_SECONDS = 1e7;

static etf_status parse_threads(const char *text, void *field) {
  etf_thread_counts *threads = field;
  for (;; text++) {
    uint64_t count, last;
    if (!etf_parse_range(&text, &count, &last) || count != last || !count || count > MAX_THREADS ||
        threads->count == ETF_MAX_LISTED_THREADS)
      return ETF_ERROR_ARGUMENT;
    for (size_t i = 0; i < threads->count; i++)
      if (threads->items[i] == count)
        return ETF_ERROR_ARGUMENT;
    threads->items[threads->count++] = (uint32_t)count;
    if (!*text)
      return ETF_OK;
  }
}

static etf_status parse_seconds(const char *text, void *field) {
  const double *seconds = field;
  return etf_valid_if(etf_number_type.parse(text, field) == ETF_OK && *seconds > 0 &&
                      *seconds <= MAX_SECONDS);
}

static etf_status parse_device(const char *text, void *field) {
  *(const char **)field = text;
  const etf_text address = etf_text_of(text);
  return etf_valid_if(etf_text_is(address, "adb") ||
                      (etf_text_starts_with(address, "adb:") && text[strlen("adb:")]) ||
                      (etf_text_starts_with(address, "ssh://") && text[strlen("ssh://")]));
}

bool etf_parse_cores(const char *text, bool *cores) {
  for (uint64_t first, last; etf_parse_range(&text, &first, &last) && last < ETF_MAX_CORES;
       text++) {
    while (first <= last)
      cores[first++] = true;
    if (!*text)
      return true;
  }
  return false;
}

static etf_status parse_cores(const char *text, void *field) {
  *(const char **)field = text;
  return etf_valid_if(strcmp(text, "big") == 0 || strcmp(text, "little") == 0 ||
                      etf_parse_cores(text, (bool[ETF_MAX_CORES]){0}));
}

const etf_option_type etf_device_type = {"ssh://[USER@]HOST[:PORT], adb or adb:SERIAL",
                                         parse_device};
static const etf_option_type cores_type = {"big, little or a list such as 0,4-7", parse_cores};
static const etf_option_type threads_type = {
    "up to 8 different counts from 1 to 1024, such as 1,2,4", parse_threads, .repeats = true};
const etf_option_type etf_seconds_type = {"a number above 0, such as 2.5", parse_seconds};

#define FIELD(name) offsetof(etf_workload, name)

const etf_option etf_workload_options[] = {
    {"--method", "NAME", "a method to run (default: forward; in a diff, all); may be repeated",
     &etf_texts_type, FIELD(methods), .topic = ETF_TOPIC_INPUTS},
    {"--all-methods", NULL, "run every method that has instructions", &etf_switch_type,
     FIELD(takes_all_methods), .topic = ETF_TOPIC_INPUTS},
    {"--input", "FILE",
     "a tensor input, as .npy or raw bytes, or several as .npz; repeat it for each input, in order",
     &etf_input_files_type, FIELD(inputs)},
    {"--shape", "SIZES", "the next tensor input's shape, such as 1,128; give it once for each",
     &etf_texts_type, FIELD(shapes), .topic = ETF_TOPIC_INPUTS},
    {"--test-case", "N", "the inputs to take from a .bpte file (default 0)",
     &etf_optional_count_type, FIELD(test_case), .topic = ETF_TOPIC_INPUTS},
    {"--data", "FILE.ptd", "weights that were exported apart from the model", &etf_input_files_type,
     FIELD(data), .topic = ETF_TOPIC_INPUTS},
    {"--load-library", "FILE", "a shared library that registers operators; may be repeated",
     &etf_input_files_type, FIELD(libraries), .topic = ETF_TOPIC_INPUTS},
    {"--prompt-tokens", "N", "for a language model: the prompt's length (default 64)",
     &etf_optional_count_type, FIELD(prompt_tokens), .topic = ETF_TOPIC_INPUTS},
    {"--new-tokens", "N", "for a language model: the tokens to generate (default 128)",
     &etf_optional_count_type, FIELD(new_tokens), .topic = ETF_TOPIC_INPUTS},
    {"--threads", "N", "threads for kernels and XNNPACK; `run` also takes a list, as 1,2,4",
     &threads_type, FIELD(threads)},
    {"--device", "ADDRESS", "run on ssh://[USER@]HOST[:PORT], adb or adb:SERIAL", &etf_device_type,
     FIELD(device)},
    {"--cores", "CORES", "pin the threads to the big cores, the little ones, or a list such as 4-7",
     &cores_type, FIELD(cores), .topic = ETF_TOPIC_RUNNING},
    {"--cool-down", "TIME", "wait this long between rounds of runs, such as 10s",
     &etf_duration_type, FIELD(cool_down_ns), .topic = ETF_TOPIC_RUNNING},
    {"--warmup", "N", "runs at the start that are not recorded (default 3; 0 with --tensors)",
     &etf_optional_count_type, FIELD(warmup), .topic = ETF_TOPIC_RUNNING},
    {"--interval", "TIME", "start runs this far apart, such as 33ms", &etf_duration_type,
     FIELD(interval_ns), .topic = ETF_TOPIC_RUNNING},
    {"--verbose", NULL, "show the whole report, and all of ExecuTorch's messages", &etf_switch_type,
     FIELD(is_verbose)},
    {0}};

void etf_workload_settle(etf_workload *work) {
  if (work->takes_all_methods && work->methods.count)
    etf_die("--all-methods cannot go with --method");
  if (!work->warmup.is_given)
    work->warmup.count = etf_generates(work) ? 1 : 3;
  if (!etf_generates(work))
    return;
  if (work->inputs.count || work->shapes.count)
    etf_die("--prompt-tokens and --new-tokens make their own inputs, so they cannot go with "
            "--input or --shape");
  if (!work->prompt_tokens.is_given)
    work->prompt_tokens.count = 64;
  if (!work->new_tokens.is_given)
    work->new_tokens.count = 128;
  if (!work->prompt_tokens.count || !work->new_tokens.count ||
      work->prompt_tokens.count > INT32_MAX || work->new_tokens.count > INT32_MAX)
    etf_die("--prompt-tokens and --new-tokens take whole numbers from 1 up");
}

double etf_default_seconds(void) {
  const char *for_tests = getenv("ETFAST_TEST_SECONDS");
  return for_tests ? strtod(for_tests, NULL) : 60;
}
