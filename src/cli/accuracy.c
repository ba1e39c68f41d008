// etfast accuracy
#include "cli/commands.h"

#include "cli/page_output.h"
#include "cli/screen.h"
#include "launch/reference.h"
#include "launch/sample_run.h"
#include "render/views.h"
#include "terminal/progress.h"

typedef struct accuracy_flags {
  etf_source_flags source; // First, so that its options need no offset.
  etf_workload work;
  const char *method, *page_path;
  etf_optional_count top;
  bool opens;
  uint64_t threads; // The runner takes it.
} accuracy_flags;

typedef struct session {
  const etf_arguments *arguments;
  etf_source source; // Its trace is that of the timed runs.
  etf_run_plan plan;
  etf_dialogue reference;
  etf_accuracy accuracy;
} session;

static void time_layers(session *s, const etf_sample *sample, etf_report *report) {
  const char *const flags[] = {"--runs", "20", "--seconds", "1", "--warmup", "1", NULL};
  etf_error error;
  s->source.trace = etf_run_sample(sample, s->arguments, flags, s->source.files.models);
  etf_require(etf_report_build(report, s->source.trace,
                               &(etf_report_options){s->source.selection, ETF_BY_MODULE}, &error),
              &error);
}

// Each sample gets a fresh process, so a model with state always makes its first call.
static void check_sample(session *s, const etf_sample *sample) {
  etf_scratch_file values;
  etf_scratch_file_of(&values, (etf_text){0});
  etf_trace *trace =
      etf_run_sample(sample, s->arguments, (const char *[]){"--tensors", values.path, NULL},
                     s->source.files.models);
  etf_input buffer;
  etf_tensors tensors;
  etf_error error;
  etf_require(etf_input_open(&buffer, values.path, &error), &error);
  etf_require(etf_tensors_list(&tensors, trace, &s->source.selection, &buffer, &error), &error);
  for (const etf_note *note = tensors.notes.all.items;
       !s->accuracy.summary.inputs && note != ETF_END_OF(tensors.notes.all); note++)
    ETF_NOTE(&s->accuracy.notes, strcmp(note->id, "other_rounding") != 0, note->id, "%s",
             note->text);
  for (size_t i = 0; i < sample->count; i++)
    etf_reference_send_input(&s->reference, &sample->items[i].view);
  etf_reference_send_run(&s->reference, &tensors);
  etf_tensors_free(&tensors);
  etf_input_close(&buffer);
  etf_trace_close(trace);
  fclose(values.file);
  etf_reference_take_answers(&s->reference, &s->accuracy);
  s->accuracy.summary.inputs++;
}

static void take_sample(session *s, const etf_method_plan *method, etf_report *times) {
  char progress[40];
  snprintf(progress, sizeof progress, "input %lld", (long long)s->accuracy.summary.inputs + 1);
  etf_progress_show(progress);
  etf_sample sample = etf_make_sample(&s->plan.program, method);
  if (!s->source.trace)
    time_layers(s, &sample, times);
  check_sample(s, &sample);
  etf_sample_free(&sample);
  etf_progress_show("");
}

// Files are read only as far as the next whole sets of inputs.
static void take_samples(session *s, etf_paths paths, etf_report *times) {
  etf_method_plan method = s->plan.methods.items[0];
  const size_t count = etf_program_method(&s->plan.program, method.name)->input_count;
  s->accuracy.summary.has_made_up_inputs = count && !paths.count && etf_makes_inputs_up(&method);
  if (!paths.count)
    take_sample(s, &method, times);
  for (size_t i = 0; i < paths.count; i++) {
    const etf_input_files files = etf_read_input_files((etf_paths){&paths.items[i], 1});
    if (i + 1 == paths.count && (!count || !files.count || files.count % count))
      etf_die(
          "'%s' takes %s, so --input must give whole sets of %zu", method.name,
          etf_describe_inputs(&s->plan.program, etf_program_method(&s->plan.program, method.name)),
          count);
    if (!count || files.count % count)
      continue;
    for (size_t first = 0; first < files.count; first += count) {
      method.inputs = (etf_input_files){files.items + first, count};
      take_sample(s, &method, times);
    }
    etf_forget_input_files();
  }
}

static void print_brief(etf_printer *out, const void *result, uint64_t top) {
  const session *s = result;
  etf_print_accuracy(out, &s->accuracy, etf_text_of(s->source.title), top, ETF_FORMAT_TABLE);
}

static void show(session *s, const accuracy_flags *flags) {
  const etf_format format = (etf_format)flags->source.format;
  snprintf(s->source.title, sizeof s->source.title, "%.255s", etf_file_title(s->plan.path));
  const etf_page page = {{{s->source.trace, s->source.selection, s->source.title}},
                         .accuracy = &s->accuracy};
  if (flags->page_path || flags->opens)
    etf_output_page(&page, flags->page_path, flags->opens);
  etf_printer *out = etf_output_open(flags->source.output);
  if (format == ETF_FORMAT_TABLE && !flags->top.is_given) {
    etf_next_command next = {0};
    if (!flags->page_path && !flags->opens) {
      etf_next_repeat(&next, "accuracy", s->arguments);
      etf_next_add_word(&next, "--open");
    }
    etf_print_screen(out, print_brief, s, &next);
  } else {
    etf_print_accuracy(out, &s->accuracy, etf_text_of(s->source.title),
                       flags->top.is_given ? flags->top.count : ETF_TABLE_ROWS, format);
  }
  etf_output_close();
  if (format == ETF_FORMAT_CSV)
    etf_warn_of(&s->accuracy.notes);
}

static int run(void *parsed, const etf_arguments *arguments) {
  accuracy_flags *flags = parsed;
  if (flags->source.etrecords.count != 1)
    etf_die("the float version of the model is in its ETRecord; name that with --etrecord FILE");
  session s = {arguments};
  etf_source_open_model(&s.source, flags->source, arguments);
  flags->work.methods = (etf_paths){&flags->method, flags->method != NULL};
  etf_run_plan_open(&s.plan, arguments->operands[0], &flags->work);
  if (s.plan.methods.count != 1)
    etf_die("%s has several methods and no 'forward'; choose one with --method", s.plan.path);
  s.reference = etf_reference_start(flags->source.etrecords.items[0], s.plan.methods.items->name);
  etf_reference_take_answers(&s.reference, &s.accuracy);
  etf_report times = {0};
  if (flags->work.device)
    etf_progress_catch_interrupt(true);
  take_samples(&s, flags->work.inputs, &times);
  etf_dialogue_end(&s.reference);
  if (!etf_accuracy_measure(&s.accuracy))
    etf_die("out of memory");
  etf_accuracy_add_times(&s.accuracy, &times);
  etf_accuracy_judge(&s.accuracy);
  show(&s, flags);
  const int status = s.accuracy.summary.is_damaged ? ETF_EXIT_FINDING : ETF_EXIT_OK;
  etf_report_free(&times);
  etf_accuracy_free(&s.accuracy);
  etf_run_plan_close(&s.plan);
  etf_source_close(&s.source);
  return status;
}

#define FIELD(name) offsetof(accuracy_flags, name)

static const etf_option options[] = {
    ETF_ETRECORD_OPTION("the model's ETRecord, which holds its float version"),
    {"--input", "FILE", "each tensor input in turn, and then further sets of them",
     &etf_input_list_type, FIELD(work.inputs)},
    {"--html", "FILE", "also write a page, with each layer's error beside its time",
     &etf_output_file_type, FIELD(page_path)},
    ETF_OPEN_OPTION(accuracy_flags, opens),
    {"--top", "N", "only the first N rows of the table; 0 for all", &etf_optional_count_type,
     FIELD(top)},
    ETF_FORMAT_OPTION_WITH_MARKDOWN(etf_source_flags, ETF_TOPIC_COMMON),
    ETF_OUTPUT_OPTION(etf_source_flags),
    {"--method", "NAME", "the method to run (default: forward)", &etf_text_type, FIELD(method),
     .topic = ETF_TOPIC_INPUTS},
    {"--shape", "SIZES", "the next tensor input's shape, such as 1,128; give it once for each",
     &etf_texts_type, FIELD(work.shapes), .topic = ETF_TOPIC_INPUTS},
    {"--test-case", "N", "the inputs to take from a .bpte file (default 0)",
     &etf_optional_count_type, FIELD(work.test_case), .topic = ETF_TOPIC_INPUTS},
    {"--data", "FILE.ptd", "weights that were exported apart from the model", &etf_input_files_type,
     FIELD(work.data), .topic = ETF_TOPIC_INPUTS},
    {"--load-library", "FILE", "a shared library that registers operators; may be repeated",
     &etf_input_files_type, FIELD(work.libraries), .topic = ETF_TOPIC_INPUTS},
    {"--device", "ADDRESS", "run on ssh://[USER@]HOST[:PORT], adb or adb:SERIAL", &etf_device_type,
     FIELD(work.device), .topic = ETF_TOPIC_INPUTS},
    {"--threads", "N", "threads for kernels and XNNPACK", &etf_count_type, FIELD(threads),
     .topic = ETF_TOPIC_INPUTS},
    {0}};

const etf_command etf_accuracy_command = {
    .name = "accuracy",
    .summary = "Find the layer that spoils a model's outputs",
    .operands = "MODEL.pte --etrecord FILE",
    .details = "Runs the model, and compares each layer with its float version in PyTorch, fed the "
               "same inputs. It exits with 1 if the outputs are damaged.",
    .examples = "  etfast accuracy int8.pte --etrecord int8.etrecord --input cat.npy dog.npy\n",
    .groups = {{options}},
    ETF_DEFAULT_FLAGS(accuracy_flags, .method = NULL),
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
