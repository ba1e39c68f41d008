// Reads what a path stands for: one file, or all the files of a recording of that name.
#ifndef ETF_READ_FILES_H
#define ETF_READ_FILES_H

#include "base/dictionary.h"
#include "read/trace.h"

// Zero all but the first three.
typedef struct etf_file_reader {
  etf_trace *trace;
  bool copies; // Rather than maps.
  etf_error *error;
  size_t mapped_count;
  uint64_t recording;                        // The id in the last file that was named, or 0.
  etf_dictionary all_files, further_members; // By their ids.
} etf_file_reader;

etf_status etf_read_path(etf_file_reader *reader, const char *path);
void etf_file_reader_free(etf_file_reader *reader);

#endif
