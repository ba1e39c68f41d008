// etfast kernels
#include "cli/commands.h"

#include "render/views.h"

enum { FORMAT_YAML = ETF_FORMAT_JSON + 1 };

typedef struct kernels_flags {
  etf_source_flags source; // First, so that its options need no offset.
  bool drops_unreached;
} kernels_flags;

static void drop_unreached(etf_kernels *kernels) {
  size_t kept = 0;
  for (size_t i = 0; i < kernels->rows.count; i++) {
    const etf_kernel_row row = kernels->rows.items[i];
    if (row.calls)
      kernels->rows.items[kept++] = row;
    else
      etf_warn("dropped %s %s; a method that names it no longer loads", row.name.data,
               row.key.data ? row.key.data : "");
  }
  kernels->rows.count = kept;
}

static int run(void *parsed, const etf_arguments *arguments) {
  kernels_flags *flags = parsed;
  if (flags->drops_unreached && arguments->operand_count < 2)
    etf_die("--drop-unreached needs a dump, to tell what was reached");
  etf_source source;
  etf_source_open_model(&source, flags->source, arguments);
  etf_source_warn(&source);
  etf_kernels kernels;
  etf_error error;
  etf_require(etf_kernels_list(&kernels, source.trace, &source.selection, &error), &error);
  if (flags->drops_unreached)
    drop_unreached(&kernels);
  etf_printer *out = etf_output_open(flags->source.output);
  if (flags->source.format == FORMAT_YAML)
    etf_print_kernels_yaml(out, &kernels, etf_file_title(arguments->operands[0]));
  else
    etf_print_kernels(out, &kernels, (etf_format)flags->source.format);
  etf_output_close();
  etf_kernels_free(&kernels);
  etf_source_close(&source);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {
    {"--format", "FORMAT", "table (default), csv, json, or yaml for a selective build",
     ETF_CHOICE_TYPE("table|csv|json|yaml"), offsetof(kernels_flags, source.format)},
    {"--drop-unreached", NULL, "leave out the kernels that no dump reached", &etf_switch_type,
     offsetof(kernels_flags, drops_unreached)},
    ETF_ETRECORD_OPTION("take modules and source lines from the model's ETRecord"),
    ETF_METHOD_OPTION(kernels_flags, source.selection.method),
    ETF_OUTPUT_OPTION(etf_source_flags),
    {0}};

const etf_command etf_kernels_command = {
    .name = "kernels",
    .summary = "The kernels that a model needs, and the time in each",
    .operands = "MODEL.pte [DUMP...]",
    .details = "A row is an operator with one kernel key: the dtype and dim order of each tensor "
               "argument. The YAML is ExecuTorch's selected_operators.yaml, and lists all that the "
               "model needs. ExecuTorch resolves a method's operators when it loads, so drop only "
               "those of methods that you never load.",
    .examples = "  etfast kernels model.pte model.etdp\n"
                "  etfast kernels model.pte --format yaml -o selected_operators.yaml\n",
    .groups = {{options}, {etf_selection_options}},
    ETF_DEFAULT_FLAGS(kernels_flags, .source.output = NULL),
    .min_operands = 1,
    .run = run};
