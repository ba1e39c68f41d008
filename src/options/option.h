// An option: its flag, its help, and how its text becomes a field of a struct.
#ifndef ETF_OPTIONS_OPTION_H
#define ETF_OPTIONS_OPTION_H

#include <etfast/reader.h>

ETF_BEGIN_DECLS

typedef enum etf_file_role { ETF_NO_FILE, ETF_FILE_READ, ETF_FILE_WRITTEN } etf_file_role;

typedef struct etf_option_type {
  const char *wanted; // What the text should have been, for the message.
  // ETF_ERROR_ARGUMENT if the text is wrong. The text outlives the field. Null for a choice.
  etf_status (*parse)(const char *text, void *field);
  void (*release)(void *field); // Optional.
  etf_file_role file;
  bool repeats;        // Every use counts, rather than the last.
  bool takes_operands; // Those that follow it are further uses.
} etf_option_type;

// The headings of --help, in their order.
typedef enum etf_topic {
  ETF_TOPIC_COMMON,
  ETF_TOPIC_INPUTS,
  ETF_TOPIC_RUNNING,
  ETF_TOPIC_RECORDING,
  ETF_TOPIC_LONG_RECORDINGS,
  ETF_TOPIC_TENSORS,
  ETF_TOPIC_REPORT,
  ETF_TOPIC_WORK,
  ETF_TOPIC_SELECTION,
  ETF_TOPIC_COUNT
} etf_topic;

// A list of them ends with a zeroed one.
typedef struct etf_option {
  const char *flag;
  const char *value_name; // Null for a switch.
  const char *help;
  const etf_option_type *type;
  size_t offset;
  const char *variable; // The environment variable that carries it, if any.
  etf_topic topic;
} etf_option;

typedef struct etf_optional_count {
  uint64_t count;
  bool is_given;
} etf_optional_count;

typedef struct etf_paths {
  const char **items;
  size_t count, capacity;
} etf_paths;

// Each with the type of its field.
extern const etf_option_type etf_switch_type, // bool
    etf_text_type,                            // const char *
    etf_input_file_type,                      // const char *
    etf_output_file_type,                     // const char *
    etf_input_files_type,                     // etf_paths
    etf_input_list_type,                      // etf_paths, as FILE...
    etf_texts_type,                           // etf_paths
    etf_duration_type,                        // uint64_t, in nanoseconds
    etf_count_type,                           // uint64_t
    etf_optional_count_type,                  // etf_optional_count
    etf_number_type,                          // double
    etf_percent_type,                         // double
    etf_rate_type;                            // double

// The field is an int: the value's place among `choices`, which are separated by '|'.
#define ETF_CHOICE_TYPE(choices) (&(const etf_option_type){.wanted = (choices)})

static inline etf_status etf_valid_if(bool is_valid) {
  return is_valid ? ETF_OK : ETF_ERROR_ARGUMENT;
}

// Fills in the option's field of `flags`, or says what the option takes.
etf_status etf_option_set(const etf_option *option, const char *text, void *flags,
                          etf_error *error);

ETF_END_DECLS

#endif
