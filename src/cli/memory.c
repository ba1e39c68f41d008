// etfast memory
#include "cli/commands.h"

#include "cli/screen.h"
#include "render/views.h"

typedef struct memory_flags {
  etf_source_flags source; // First, so that its options need no offset.
  int list, pointer_size;
  etf_optional_count top;
  bool is_verbose;
} memory_flags;

static uint64_t rows_to_show(const memory_flags *flags) {
  enum { OVERVIEW_ROWS = 8 };
  if (flags->top.is_given)
    return flags->top.count;
  if (flags->list == ETF_LIST_INSTRUCTIONS)
    return 0;
  return flags->list == ETF_LIST_DEFAULT ? OVERVIEW_ROWS : ETF_TABLE_ROWS;
}

typedef struct titled {
  const etf_memory *memory;
  etf_text title;
} titled;

static void print_brief(etf_printer *out, const void *result, uint64_t top) {
  const titled *model = result;
  etf_print_memory(out, model->memory, model->title, ETF_LIST_DEFAULT, top, ETF_FORMAT_TABLE);
}

static void show(titled model, const memory_flags *flags, const etf_arguments *arguments) {
  etf_printer *out = etf_output_open(flags->source.output);
  if (flags->source.format == ETF_FORMAT_TABLE && flags->list == ETF_LIST_DEFAULT &&
      !flags->top.is_given && !flags->is_verbose) {
    etf_next_command next = {0};
    etf_next_repeat(&next, "memory", arguments);
    etf_next_add_word(&next, model.memory->methods.count > 1 ? "--verbose" : "--by=tensor");
    etf_print_screen(out, print_brief, &model, &next);
  } else {
    etf_print_memory(out, model.memory, model.title, (etf_memory_list)flags->list,
                     rows_to_show(flags), (etf_format)flags->source.format);
  }
  etf_output_close();
}

static int run(void *parsed, const etf_arguments *arguments) {
  memory_flags *flags = parsed;
  const char *model_path = arguments->operands[0];
  etf_source source;
  etf_source_open_model(&source, flags->source, arguments);
  etf_memory memory;
  etf_error error;
  if (etf_memory_build(&memory, source.trace, &source.selection,
                       (uint32_t)(32 * flags->pointer_size), &error) != ETF_OK)
    etf_die("%s: %s", model_path, error.message);
  if (flags->source.format == ETF_FORMAT_CSV)
    etf_warn_of(&memory.notes);
  show((titled){&memory, etf_text_of(etf_file_title(model_path))}, flags, arguments);
  etf_memory_free(&memory);
  etf_source_close(&source);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {
    {"--by", "WHAT", "a row for each tensor, instruction, data or method",
     ETF_CHOICE_TYPE(ETF_MEMORY_LIST_NAMES), offsetof(memory_flags, list)},
    {"--top", "N", "only the first N rows of a table; 0 for all", &etf_optional_count_type,
     offsetof(memory_flags, top)},
    {"--pointer-bits", "BITS", "32 or 64; auto (default) takes 32 for Cortex-M and Ethos-U models",
     ETF_CHOICE_TYPE("auto|32|64"), offsetof(memory_flags, pointer_size)},
    {"--method", "NAME", "only this method", &etf_text_type,
     offsetof(memory_flags, source.selection.method)},
    ETF_ETRECORD_OPTION("take modules and source lines from the model's ETRecord"),
    ETF_VERBOSE_OPTION(memory_flags, is_verbose, "show each method's figures, and longer tables"),
    ETF_FORMAT_OPTION_WITH_MARKDOWN(etf_source_flags, ETF_TOPIC_COMMON),
    ETF_OUTPUT_OPTION(etf_source_flags),
    {0}};

const etf_command etf_memory_command = {
    .name = "memory",
    .summary = "How much RAM and flash a model needs, and where they go",
    .operands = "MODEL.pte [DUMP...]",
    .details = "Shows each method's planned arenas, the tensors that are live at their peak, and "
               "the largest weights, state and delegates' data. The model need not run on this "
               "machine. A dump from `etfast run` adds the peak that was measured.",
    .examples = "  etfast memory model.pte --etrecord model.etrecord\n"
                "  etfast memory model.pte model.etdp\n"
                "  etfast memory model.pte --by instruction --format csv\n",
    .groups = {{options}},
    ETF_DEFAULT_FLAGS(memory_flags, .list = ETF_LIST_DEFAULT),
    .min_operands = 1,
    .run = run};
