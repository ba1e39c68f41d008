// Tells what a file is by how it starts, so that one that was given by mistake is named.
#ifndef ETF_READ_FILE_KINDS_H
#define ETF_READ_FILE_KINDS_H

#include "base/error.h"
#include "base/text.h"

typedef enum etf_file_kind {
  ETF_FILE_UNKNOWN,
  ETF_FILE_MODEL,
  ETF_FILE_WEIGHTS,
  ETF_FILE_DUMP,
  ETF_FILE_ETRECORD,
  ETF_FILE_NPY,
  ETF_FILE_NPZ,
  ETF_FILE_ZIP, // Of no known kind.
  ETF_FILE_OTHER_MODEL,
  ETF_FILE_OTHER
} etf_file_kind;

etf_file_kind etf_kind_of_file(etf_text bytes);

// An error that says what the file is and what to do with it, unless it is of the wanted kind or
// of none that is known. The message does not name the file.
etf_status etf_refuse_other_kind(etf_text bytes, etf_file_kind wanted, etf_error *error);

// The same for a regular file, which the message names. Any other path passes.
etf_status etf_refuse_other_path(const char *path, etf_file_kind wanted, etf_error *error);

// A model of any kind, or its weights: by its name, or by how it starts.
bool etf_is_model_path(const char *path);

// ETF_FILE_UNKNOWN for all but a regular file.
etf_file_kind etf_kind_of_path(const char *path);

#endif
