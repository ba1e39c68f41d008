// The C side of etfast-run.
#include "cli/run_options.h"

#include "cli/files.h"
#include "render/views.h"

#include <stdlib.h>

static const etf_option options[] = {
    {"--output", "FILE", "save the dump", NULL},
    {"--runs", "N", "runs to record (default 50, or 1 with --tensors)", NULL},
    {"--warmup", "N", "runs before those, which are not recorded (default 3)", NULL},
    {"--method", "NAME", "the method to run (default forward)", NULL},
    {"--tracer", "NAME", "etfast (default), etdumpgen or none", NULL},
    {"--compare", NULL, "first print the latency under all three tracers, interleaved", NULL},
    {"--input", "FILE", "the next tensor input, as .npy or raw bytes; give it once for each", NULL},
    {"--data", "FILE.ptd", "weights that were exported apart from the model", NULL},
    {"--tensors", "FILE", "log operators' outputs, and save their bytes to FILE", NULL},
    {0}};

const etf_command etf_run_description = {
    .name = "run",
    .summary = "Profile a model on this machine",
    .operands = "MODEL.pte",
    .details =
        "Runs the model on ExecuTorch's CPU kernels and XNNPACK, and prints the report. Without\n"
        "--input, floats are the same random numbers in (0, 1) each time, and integers are 1.\n"
        "--profile-every is 2 by default, which gives true latency and operator times at once;\n"
        "with --tensors, --log or --keep-slower-than it is 1.",
    .examples = "  etfast run model.pte -o model.etdp\n"
                "  etfast run model.pte --input image.npy --tensors model.bin -o model.etdp\n"
                "  etfast run model.pte --runs 1000000 --keep-slower-than 5ms --log model.log\n",
    .options = {options, etf_recording_options},
    .min_operands = 1,
    .max_operands = 1};

void etf_run_check_files(const etf_arguments *arguments) {
  const char *paths[] = {etf_argument(arguments, "--output"), etf_argument(arguments, "--tensors"),
                         etf_argument(arguments, "--log")};
  for (size_t i = 0; i < 3; i++) {
    const char *next = paths[(i + 1) % 3];
    if (paths[i] && next && strcmp(paths[i], next) == 0)
      etf_die("%s is named for two outputs", next);
    etf_output_check_not_input(arguments, paths[i]);
    etf_output_check_writable(paths[i]);
  }
}

void etf_run_save(const char *path, const void *dump, size_t size_bytes) {
  etf_output_open_path(path);
  const etf_stream stream = etf_output_stream();
  stream.write(stream.context, dump, size_bytes);
  etf_output_close();
}

void etf_run_check_model(const char *model_path, const char *method) {
  etf_source source = {0};
  etf_source_use_model(&source, model_path);
  etf_printer names = {0};
  bool found = false;
  for (size_t i = 0; i < source.program.methods.count; i++) {
    const etf_text name = source.program.methods.items[i].name;
    found |= etf_text_is(name, method);
    etf_print(&names, i ? ", " : "");
    etf_print_bytes(&names, name.data, name.size_bytes);
  }
  if (!found)
    etf_die("%s has no method '%s'; choose one with --method: %.*s", model_path, method,
            (int)names.bytes.count, names.bytes.items);
  free(names.bytes.items);
  etf_source_close(&source);
}

void etf_run_report(const char *model_path, const char *method, const void *dump, size_t size_bytes,
                    const char *drain_path) {
  etf_error error;
  etf_source source = {.selection.method = method};
  etf_source_use_model(&source, model_path);
  etf_require(drain_path ? etf_trace_open(&drain_path, 1, &source.trace, &error)
                         : etf_trace_open_memory(dump, size_bytes, &source.trace, &error),
              &error);
  etf_report report;
  etf_require(
      etf_report_build(&report, source.trace,
                       &(etf_report_options){.selection = source.selection, .top = ETF_TABLE_ROWS},
                       &error),
      &error);
  const char *slash = strrchr(model_path, '/');
  etf_print_report(etf_output_open_path(NULL), &report, etf_text_of(slash ? slash + 1 : model_path),
                   ETF_FORMAT_TABLE);
  etf_output_close();
  etf_report_free(&report);
  etf_source_close(&source);
}

double etf_run_print_latency(const char *heading, double *latencies_us, size_t count,
                             double baseline_us) {
  const etf_distribution latency = etf_distribution_of(&(etf_samples){latencies_us, count, count});
  etf_printer *out = etf_output_open_path(NULL);
  etf_print_heading(out, heading);
  etf_print(out, "p50 ");
  etf_print_duration(out, latency.p50);
  etf_print(out, "   p90 ");
  etf_print_duration(out, latency.p90);
  etf_printf(out, baseline_us > 0 ? "   %+.1f%%\n" : "\n", 100 * (latency.p50 / baseline_us - 1));
  etf_output_close();
  return latency.p50;
}
