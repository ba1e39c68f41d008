// Which model each loaded program is. A Method knows only its program's FlatBuffer, so a model is
// found by any address within that.
#ifndef ETF_STAND_IN_MODELS_H
#define ETF_STAND_IN_MODELS_H

#include "format/model_hash.h"

ETF_BEGIN_DECLS

// A zeroed one is no model.
typedef struct etf_known_model {
  uintptr_t begin, end;    // Of its FlatBuffer.
  uint64_t id, load_count; // The second counts the process's loads up to when this was looked up.
  char name[256];          // Empty if it did not come from a file.
} etf_known_model;

// This thread has opened a .pte file, and will probably load it next.
void etf_models_file_opened(const char *name, const uint8_t header[ETF_PTE_HEADER_BYTES],
                            uint64_t file_bytes);

// `within` is an address in the FlatBuffer, which shows whether `flatbuffer` is its start.
void etf_models_program_loaded(const uint8_t *flatbuffer, const void *within);

// `model` holds the caller's last answer, which is mostly still right.
void etf_models_find(const void *within, etf_known_model *model);

ETF_END_DECLS

#endif
