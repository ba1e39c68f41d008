// etfast kernels
#include "cli/commands.h"

#include "render/views.h"

enum { FORMAT_YAML = ETF_FORMAT_JSON + 1 };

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

static int run(const etf_arguments *arguments) {
  int format = etf_choice_argument(arguments, "--format", "table|csv|json|yaml");
  bool drops = etf_argument(arguments, "--drop-unreached");
  if (drops && arguments->operand_count < 2)
    etf_die("--drop-unreached needs a dump, to tell what was reached");
  etf_source source;
  etf_source_open(&source, arguments, arguments->operands + 1, arguments->operand_count - 1);
  etf_source_use_model(&source, arguments->operands[0]);
  etf_kernels kernels;
  etf_error error;
  etf_require(etf_kernels_list(&kernels, source.trace, &source.selection, &error), &error);
  if (drops)
    drop_unreached(&kernels);
  etf_printer *out = etf_output_open(arguments);
  if (format == FORMAT_YAML)
    etf_print_kernels_yaml(out, &kernels, arguments->operands[0]);
  else
    etf_print_kernels(out, &kernels, (etf_format)format);
  etf_output_close();
  etf_kernels_free(&kernels);
  etf_source_close(&source);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {
    {"--format", "FORMAT", "table (default), csv, json, or yaml for a selective build", NULL},
    {"--drop-unreached", NULL, "leave out the kernels that no dump reached", NULL},
    {"--method", "NAME", "the model's method, where several fit the dump", NULL},
    ETF_OUTPUT_OPTION,
    {0}};

const etf_command etf_kernels_command = {
    .name = "kernels",
    .summary = "The kernels that a model needs, and the time in each",
    .operands = "MODEL.pte [DUMP...]",
    .details = "A row is an operator with one kernel key: the dtype and dim order of each tensor "
               "argument. The\n"
               "YAML is ExecuTorch's selected_operators.yaml, and lists all that the model needs. "
               "ExecuTorch\n"
               "resolves a method's operators when it loads, so drop only those of methods that "
               "you never load.",
    .examples = "  etfast kernels model.pte model.etdp\n"
                "  etfast kernels model.pte --format yaml -o selected_operators.yaml\n",
    .options = {options, etf_selection_options},
    .min_operands = 1,
    .run = run};
