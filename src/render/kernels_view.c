// A model's kernels: as a table, and as the list for a selective build.
#include "render/views.h"

#include <stdlib.h>

void etf_print_kernels(etf_printer *out, const etf_kernels *kernels, etf_format format) {
  if (format == ETF_FORMAT_TABLE && !kernels->rows.count)
    etf_print(out, "no kernels: delegates do all of this model's work\n");
  else
    etf_print_rows(out, ETF_TABLE(etf_kernel_columns, kernels->rows), format);
}

static int compare_by_name(const void *left, const void *right) {
  const etf_kernel_row *a = left, *b = right;
  int by_name = etf_text_compare(a->name, b->name);
  return by_name ? by_name : etf_text_compare(a->key, b->key);
}

// JSON's strings are valid YAML.
void etf_print_kernels_yaml(etf_printer *out, etf_kernels *kernels, const char *model_path) {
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
    etf_print(out, "\n  - ");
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
