// Prints every column as a line of its table, its key and its meaning, for docs/json.md.
#include "render/views.h"

#include "events/event_rows.h"

static void print_table(const char *name, etf_columns columns) {
  for (const etf_column *column = columns.items; column != ETF_END_OF(columns); column++)
    printf("%s\t%s\t%s\n", name, column->key, column->meaning ? column->meaning : "");
}

#define TABLE(name) print_table(#name, etf_##name##_columns)

int main(void) {
  TABLE(note);
  TABLE(summary);
  TABLE(cluster);
  TABLE(row);
  TABLE(run);
  TABLE(finding);
  TABLE(llm);
  TABLE(load);
  TABLE(allocator);
  TABLE(latency_change);
  TABLE(operator_change);
  TABLE(output_change);
  TABLE(size_change);
  TABLE(accuracy_summary);
  TABLE(accuracy);
  TABLE(accuracy_output);
  TABLE(memory_summary);
  TABLE(live);
  TABLE(memory);
  TABLE(tensor_statistic);
  TABLE(tensor_place);
  TABLE(tensor_error);
  TABLE(kernel);
  TABLE(event);
  return 0;
}
