// A model's memory, for a terminal and for programs.
#include "render/views.h"

#include "format/bytes.h"

static void print_json(etf_printer *out, const etf_memory *memory) {
  etf_json_open(out, NULL, '{');
  etf_json_row(out, "summary", etf_memory_summary_columns, &memory->summary);
  etf_print_notes_json(out, &memory->notes);
  etf_json_table(out, "methods", ETF_TABLE(etf_memory_summary_columns, memory->methods));
  etf_json_table(out, "instructions", ETF_TABLE(etf_live_columns, memory->instructions));
  etf_json_table(out, "tensors", ETF_TABLE(etf_memory_columns, memory->tensors));
  etf_json_table(out, "data", ETF_TABLE(etf_memory_columns, memory->data));
  etf_json_close(out, '}');
}

static etf_table table_of(const etf_memory *memory, etf_memory_list list) {
  if (list == ETF_LIST_METHODS)
    return ETF_TABLE(etf_memory_summary_columns, memory->methods);
  if (list == ETF_LIST_INSTRUCTIONS)
    return ETF_TABLE(etf_live_columns, memory->instructions);
  return list == ETF_LIST_DATA ? ETF_TABLE(etf_memory_columns, memory->data)
                               : ETF_TABLE(etf_memory_columns, memory->tensors);
}

// Takes the method's rows off the front. Every list has the method as its first column.
static etf_table take_rows(etf_table *rest, etf_text method) {
  etf_table taken = *rest;
  taken.row_count = 0;
  while (taken.row_count < rest->row_count &&
         etf_cell_text(rest->columns.items, etf_table_row(*rest, taken.row_count)).data ==
             method.data)
    taken.row_count++;
  if (taken.row_count)
    rest->rows = etf_table_row(*rest, taken.row_count);
  rest->row_count -= taken.row_count;
  return taken;
}

static void print_top(etf_printer *out, etf_table rows, const etf_shown *view, uint64_t top) {
  const size_t count = rows.row_count;
  rows.row_count = top ? (size_t)ETF_MIN(count, top) : count;
  etf_print_paragraph_table(out, rows, view);
  etf_print_hidden(out, (int64_t)(count - rows.row_count));
}

static void print_line(etf_printer *out, const char *heading, int64_t size_bytes,
                       const char *words) {
  if (size_bytes > 0)
    etf_print_line(out, heading, "%s%s", ETF_SIZED(size_bytes), words);
}

static void print_plan(etf_printer *out, const etf_memory_summary *summary) {
  etf_printer line = etf_begin_line(out);
  etf_print(&line, ETF_SIZED(summary->planned_bytes));
  if (summary->planned_bytes >= 1000)
    etf_printf(&line, " (%s bytes)", ETF_GROUPED(summary->planned_bytes));
  if (!isnan(summary->above_peak_percent))
    etf_printf(&line, ", %.1f%% above the peak", summary->above_peak_percent);
  if (etf_text_holds(summary->arena_list, ",")) {
    etf_print(&line, "; arenas ");
    etf_print_text(&line, summary->arena_list);
  }
  etf_end_line(out, "planned", &line);
  if (summary->peak_bytes <= 0)
    return;
  line = etf_begin_line(out);
  etf_printf(&line, "%s live at instruction %lld, ", ETF_SIZED(summary->peak_bytes),
             (long long)summary->peak_instruction);
  etf_print_text(&line, summary->peak_operator);
  if (summary->peak_layer.module.size_bytes) {
    etf_print(&line, " in ");
    etf_print_text(&line, summary->peak_layer.module);
  }
  etf_end_line(out, "peak", &line);
}

static void print_measured(etf_printer *out, const etf_memory_summary *summary) {
  if (summary->measured_peak_bytes == ETF_ABSENT)
    return;
  etf_print_line(out, "measured", "%s at the process's peak, %s more than before loading",
                 ETF_SIZED(summary->measured_peak_bytes),
                 ETF_SIZED(summary->measured_growth_bytes));
  print_line(out, "", summary->measured_file_bytes, " of that is pages of the model's files");
  print_line(out, "", summary->measured_packed_bytes, " is XNNPACK's packed copy of the weights");
  print_line(out, "", summary->measured_rest_bytes,
             " is the runtime, delegates' workspace and inputs");
}

static void print_totals(etf_printer *out, const etf_memory_summary *summary) {
  etf_print_line(out, "RAM", "%s (%s bytes)%s", ETF_SIZED(summary->ram_bytes),
                 ETF_GROUPED(summary->ram_bytes),
                 summary->delegate_bytes ? ", plus what delegates allocate" : "");
  if (summary->external_bytes)
    etf_print_line(out, "flash", "%s: %s in the .pte file, and %s in a .ptd file",
                   ETF_SIZED(summary->flash_bytes),
                   ETF_SIZED(summary->flash_bytes - summary->external_bytes),
                   ETF_SIZED(summary->external_bytes));
  else
    etf_print_line(out, "flash", "%s for the .pte file, without the runtime's code",
                   ETF_SIZED(summary->flash_bytes));
  etf_print(out, "\n");
}

static void print_summary(etf_printer *out, const etf_memory_summary *summary) {
  print_plan(out, summary);
  print_line(out, "state", summary->state_bytes, " of the plan is kept from run to run");
  print_line(out, "accelerator", summary->device_bytes, " of the plan is in its own memory");
  etf_print_line(out, "allocator", "%s to load the method, with %lld-bit pointers",
                 ETF_SIZED(summary->method_allocator_bytes), (long long)summary->pointer_bits);
  print_line(out, "scratch", summary->scratch_bytes, " from the temporary allocator, for the NPU");
  print_line(out, "not planned", summary->unplanned_bytes,
             " of tensors, which your program provides");
  print_line(out, "weights", summary->weight_bytes, " for kernels");
  print_line(out, "delegates", summary->delegate_bytes, " of data and weights");
  if (summary->pointer_bits == 32)
    etf_print_line(out, "to profile", "give the tracer a buffer of %s bytes",
                   ETF_GROUPED(summary->trace_buffer_bytes));
  print_measured(out, summary);
}

static void print_for_people(etf_printer *out, const etf_memory *memory, etf_text title,
                             etf_memory_list list, uint64_t top) {
  etf_print_text(out, title);
  etf_print(out, ": ");
  if (memory->methods.count == 1)
    etf_print_text(out, memory->summary.method);
  else
    etf_print(out, ETF_COUNTED(memory->methods.count, "method"));
  etf_print(out, memory->methods.count > 1 ? ", when all are loaded\n\n" : "\n\n");
  print_totals(out, &memory->summary);
  print_summary(out, &memory->summary);
  size_t note = 0;
  etf_print_notes(out, &memory->notes, ETF_ABSENT, &note);
  if (out->wordiness == ETF_BRIEF && memory->methods.count > 1) {
    print_top(out, table_of(memory, ETF_LIST_METHODS), etf_methods_shown, top);
    for (; note < memory->notes.all.count; note++) {
      etf_printer line = etf_begin_line(out);
      etf_print_text(&line, memory->methods.items[memory->notes.all.items[note].group].method);
      etf_printf(&line, ": %s", memory->notes.all.items[note].text);
      etf_end_line(out, "note", &line);
    }
    return;
  }
  etf_table rest = table_of(memory, list), other_data = table_of(memory, ETF_LIST_DATA);
  for (size_t i = 0; i < memory->methods.count; i++) {
    const etf_memory_summary *method = &memory->methods.items[i];
    if (memory->methods.count > 1) {
      etf_print(out, "\n");
      etf_print_section(out, "", method->method);
      etf_print(out, "\n\n");
      print_summary(out, method);
    }
    etf_print_notes(out, &memory->notes, (int64_t)i, &note);
    static const etf_shown *const views[] = {etf_tensors_shown, etf_live_shown, etf_data_shown};
    etf_table rows = take_rows(&rest, method->method);
    if (list == ETF_LIST_DEFAULT) {
      while (rows.row_count &&
             !((const etf_memory_row *)etf_table_row(rows, rows.row_count - 1))->is_at_peak)
        rows.row_count--;
      print_top(out, rows, etf_peak_tensors_shown, top);
      print_top(out, take_rows(&other_data, method->method), etf_data_shown, top);
    } else if (list != ETF_LIST_METHODS) {
      print_top(out, rows, views[list], top);
    }
  }
  // What is left is the data that no method claims.
  if (list == ETF_LIST_DEFAULT || list == ETF_LIST_DATA)
    print_top(out, list == ETF_LIST_DATA ? rest : other_data, etf_unclaimed_data_shown, top);
}

void etf_print_memory(etf_printer *out, const etf_memory *memory, etf_text title,
                      etf_memory_list list, uint64_t top, etf_format format) {
  if (format == ETF_FORMAT_JSON) {
    print_json(out, memory);
  } else if (format == ETF_FORMAT_CSV) {
    etf_print_csv(out, table_of(memory, list));
  } else {
    out->markdown = format == ETF_FORMAT_MARKDOWN;
    print_for_people(out, memory, title, list, top);
  }
}
