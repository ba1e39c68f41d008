// Time goes to the innermost layer that is sure to hold it.
#include "report/layer_rows.h"

#include <stdlib.h>

enum { MAX_DEPTH = 64 };

// A new row lacks its layer and its parent.
static uint32_t row_named(etf_layer_rows *rows, etf_report *report, uint32_t group, etf_text name,
                          bool *is_new) {
  name = etf_dictionary_keep(&report->describer.texts, name);
  const uintptr_t key[] = {group, (uintptr_t)name.data};
  const uint32_t number = name.data ? etf_dictionary_add(&rows->names, ETF_KEY(key)) : ETF_NONE;
  *is_new = number == rows->row_of_name.count;
  static const etf_row_kind kinds[] = {[ETF_BY_MODULE] = ETF_ROW_MODULE,
                                       [ETF_BY_SOURCE] = ETF_ROW_SOURCE,
                                       [ETF_BY_TYPE] = ETF_ROW_TYPE};
  const etf_row row = {.name = name,
                       .title = name,
                       .chain = ETF_ABSENT,
                       .instruction = ETF_ABSENT,
                       .depth = report->options.by == ETF_BY_MODULE ? 1 : ETF_ABSENT,
                       .kind = kinds[report->options.by],
                       .label_index = group,
                       .parent = ETF_NONE,
                       .number = (uint32_t)report->rows.count};
  if (number == ETF_NONE || (*is_new && !(ETF_APPEND(rows->row_of_name, row.number) &&
                                          etf_report_add_row(report, row)))) {
    *is_new = false;
    return ETF_NONE;
  }
  return rows->row_of_name.items[number];
}

static void add_part(etf_printer *path, etf_text part, bool folds) {
  size_t digits = 0;
  while (folds && digits < part.size_bytes && part.data[digits] >= '0' && part.data[digits] <= '9')
    digits++;
  etf_print(path, path->bytes.count ? "." : "");
  if (digits && digits == part.size_bytes)
    etf_print(path, "*");
  else
    etf_print_bytes(path, part.data, part.size_bytes);
}

// A row may stand for several modules, when they are folded or of one type.
static bool add_module_calls(etf_layer_rows *rows, etf_report *report, uint32_t row,
                             etf_text module) {
  const uint32_t key[] = {row, etf_dictionary_add(&rows->modules, module)};
  const size_t count = rows->members.keys.count;
  if (key[1] == ETF_NONE || etf_dictionary_add(&rows->members, ETF_KEY(key)) == ETF_NONE)
    return false;
  if (rows->members.keys.count > count)
    report->sums.items[row].module_calls += (double)etf_etrecord_module_calls(
        rows->runs->model->etrecord, rows->runs->places.recorded_method, module);
  return true;
}

static uint32_t module_row(etf_layer_rows *rows, etf_report *report, uint32_t group,
                           etf_text module) {
  const uint64_t most = report->options.depth ? report->options.depth : MAX_DEPTH;
  uint32_t number = ETF_NONE;
  rows->path.bytes.count = 0;
  for (size_t at = 0, depth = 1; at < module.size_bytes && depth <= most && depth <= MAX_DEPTH;
       depth++) {
    const size_t end = at + strcspn(module.data + at, ".");
    const etf_text type = etf_etrecord_module_type(
        report->labels.items[group].identity.files->etrecord, (etf_text){module.data, end});
    // The Conv2d and the ReLU in a Sequential are numbered too, and are no copies of each other.
    const bool is_block = end < module.size_bytes || !etf_text_starts_with(type, "torch.nn.");
    add_part(&rows->path, (etf_text){module.data + at, end - at},
             report->options.folds && is_block);
    bool is_new;
    const uint32_t parent = number;
    number = row_named(rows, report, group, etf_printed(&rows->path), &is_new);
    if (number == ETF_NONE || rows->path.error ||
        !add_module_calls(rows, report, number, (etf_text){module.data, end}))
      return ETF_NONE;
    etf_row *row = &report->rows.items[number];
    const etf_layer layer = {row->name, type};
    row->layer = is_new ? layer : etf_layers_share(row->layer, layer);
    if (is_new && parent != ETF_NONE) {
      row->parent = parent;
      row->depth = (int64_t)depth;
      report->rows.items[parent].has_children = true;
    }
    at = end + 1;
  }
  return number;
}

static uint32_t find_row(etf_layer_rows *rows, etf_report *report, uint32_t group, etf_place place,
                         bool is_overhead) {
  const etf_grouping by = report->options.by;
  etf_layer layer = is_overhead ? (etf_layer){0} : etf_layer_of(place);
  if (by == ETF_BY_MODULE && layer.module.size_bytes)
    return module_row(rows, report, group, layer.module);
  etf_text name = by == ETF_BY_SOURCE ? layer.source : layer.type;
  if (by == ETF_BY_MODULE && layer.module.data)
    name = etf_text_of(ETF_OWN_CODE);
  if (!name.data) {
    name = etf_text_of(is_overhead ? "(delegates' overhead)" : "(not known)");
    layer = (etf_layer){0};
  }
  bool is_new;
  const uint32_t number = row_named(rows, report, group, name, &is_new);
  if (number == ETF_NONE || (by == ETF_BY_TYPE && layer.type.data &&
                             !add_module_calls(rows, report, number, layer.module)))
    return ETF_NONE;
  report->rows.items[number].layer =
      is_new ? layer : etf_layers_share(report->rows.items[number].layer, layer);
  return number;
}

uint32_t etf_layer_row(etf_layer_rows *rows, etf_report *report, uint32_t group, etf_place place,
                       bool is_overhead) {
  const uintptr_t key[] = {group, (uintptr_t)place.layer,
                           (uintptr_t)place.is_from_call * 2 + is_overhead};
  const uint32_t number = etf_dictionary_add(&rows->places, ETF_KEY(key));
  if (number == ETF_NONE ||
      (number == rows->row_of_place.count &&
       !ETF_APPEND(rows->row_of_place, find_row(rows, report, group, place, is_overhead))))
    return ETF_NONE;
  return rows->row_of_place.items[number];
}

void etf_layer_rows_free(etf_layer_rows *rows) {
  etf_dictionary_free(&rows->places);
  etf_dictionary_free(&rows->names);
  etf_dictionary_free(&rows->modules);
  etf_dictionary_free(&rows->members);
  free(rows->row_of_place.items);
  free(rows->row_of_name.items);
  free(rows->path.bytes.items);
}
