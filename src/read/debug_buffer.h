// A debug buffer: its own file, or the lines that ExecuTorch's Arm runner prints of it.
#ifndef ETF_READ_DEBUG_BUFFER_H
#define ETF_READ_DEBUG_BUFFER_H

#include "base/input.h"

// Close the input whatever this returns. The message does not name the file.
etf_status etf_debug_buffer_open(etf_input *buffer, const char *path, etf_error *error);

#endif
