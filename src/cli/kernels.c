// etfast kernels
#include "cli/commands.h"

#include "analyze/kernels.h"

#include <stdlib.h>

enum { FORMAT_YAML = ETF_FORMAT_JSON + 1 };

#define KERNEL(...) ETF_COLUMN(etf_kernel_row, __VA_ARGS__)
static const etf_column columns[] = {
    KERNEL(name, "name", "operator", ETF_TEXT),
    KERNEL(key, "kernel_key", NULL, ETF_TEXT),
    KERNEL(types, "tensors", "tensors: dtype(dim order)", ETF_TEXT),
    KERNEL(instructions, "instructions", "uses", ETF_COUNT),
    KERNEL(calls, "calls", NULL, ETF_COUNT),
    KERNEL(total_us, "total_us", "time", ETF_DURATION),
    KERNEL(share_percent, "share_percent", "share", ETF_PERCENT),
    KERNEL(reached, "reached", "reached", ETF_WORD)};

static int compare_by_name(const void *left, const void *right) {
  const etf_kernel_row *a = left, *b = right;
  int by_name = etf_text_compare(a->name, b->name);
  return by_name ? by_name : etf_text_compare(a->key, b->key);
}

// JSON's strings are valid YAML.
static void print_yaml(etf_printer *out, etf_kernels *kernels, const char *model_path) {
  etf_kernel_row *rows = kernels->rows.items;
  size_t count = kernels->rows.count;
  if (count)
    qsort(rows, count, sizeof *rows, compare_by_name);
  etf_print(out, "build_features: []\ncustom_classes: []\net_kernel_metadata:");
  const etf_kernel_row *last = NULL;
  for (size_t i = 0; i < count; i++) {
    if (!rows[i].key.data)
      continue;
    if (!last || !etf_text_same(last->name, rows[i].name)) {
      etf_print(out, "\n  ");
      etf_print_json_text(out, rows[i].name);
      etf_print(out, ":");
    }
    last = &rows[i];
    etf_printf(out, "\n  - ");
    etf_print_json_text(out, rows[i].key);
  }
  etf_print(out, last ? "" : " {}");
  etf_print(out, "\ninclude_all_non_op_selectives: false\ninclude_all_operators: "
                 "false\nkernel_metadata: {}\noperators:");
  for (size_t i = 0; i < count; i++) {
    if (i && etf_text_same(rows[i - 1].name, rows[i].name))
      continue;
    etf_print(out, "\n  ");
    etf_print_json_text(out, rows[i].name);
    etf_print(out, ":\n    debug_info:\n    - ");
    etf_print_json_text(out, etf_text_of(model_path));
    etf_print(out, "\n    include_all_overloads: false\n    is_root_operator: true\n    "
                   "is_used_for_training: true");
  }
  etf_print(out, count ? "\n" : " {}\n");
}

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
    print_yaml(out, &kernels, arguments->operands[0]);
  else if (format == ETF_FORMAT_TABLE && !kernels.rows.count)
    etf_print(out, "no kernels: delegates do all of this model's work\n");
  else
    etf_print_rows(out, ETF_TABLE(columns, kernels.rows), (etf_format)format);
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
