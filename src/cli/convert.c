// etfast convert
#include "cli/commands.h"

#include "events/rewrite.h"

typedef struct convert_flags {
  etf_source_flags source; // First, so that its options need no offset.
  bool for_inspector;
} convert_flags;

static int run(void *parsed, const etf_arguments *arguments) {
  const convert_flags *flags = parsed;
  if (!flags->source.output)
    etf_die("name the dump to write: -o OUT.etdp");
  etf_source source;
  etf_source_open(&source, &flags->source, arguments->operands, arguments->operand_count);
  etf_source_warn(&source);
  etf_rewrite rewrite = {.selection = source.selection, .for_inspector = flags->for_inspector};
  const etf_stream stream = etf_printer_stream(etf_output_open(flags->source.output));
  etf_error error;
  etf_require(etf_rewrite_trace(source.trace, &rewrite, &stream, &error), &error);
  if (rewrite.for_inspector && !rewrite.block_count)
    etf_die("there is no event that the Inspector could show; see `etfast check`");
  etf_output_close();
  for (size_t i = ETF_OBSTACLE_NONE + 1; i < ETF_OBSTACLE_COUNT; i++)
    if (rewrite.left_out[i])
      etf_warn("%s %s (%s)",
               i == ETF_OBSTACLE_NOT_UTF8 || i == ETF_OBSTACLE_NO_NAME ? "mended" : "left out",
               etf_obstacle_texts[i].description, ETF_GROUPED(rewrite.left_out[i]));
  etf_source_close(&source);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {ETF_OUTPUT_OPTION(etf_source_flags),
                                     {"--for-inspector", NULL,
                                      "leave out what the Inspector cannot load, and say what",
                                      &etf_switch_type, offsetof(convert_flags, for_inspector)},
                                     {0}};

const etf_command etf_convert_command = {
    .name = "convert",
    .summary = "Turn any accepted form into one clean ETDump",
    .operands = "FILE... -o OUT.etdp",
    .details = "Blocks that load the model are kept whichever runs are chosen. Tensors keep their "
               "offsets, so the new dump works with the old debug buffer.",
    .examples = "  etfast convert uart.log -o board.etdp\n"
                "  etfast convert model.etdp --only-runs 10-19 --for-inspector -o ten.etdp\n",
    .groups = {{options}, {etf_selection_options}},
    ETF_DEFAULT_FLAGS(convert_flags, .source.output = NULL),
    .min_operands = 1,
    .run = run};
