// The files of one member of a recording, which one recorder after another may use. A mapped log
// then grows with its content, and the next recorder's log follows it in the same file.
#ifndef ETF_HOST_MEMBER_H
#define ETF_HOST_MEMBER_H

#include "os/memory.h"

#include <etfast/host.h>

ETF_BEGIN_DECLS

// The limit of a log that is mapped from a file or drained, unless another is given.
enum { ETF_DEFAULT_FILE_LOG_BYTES = 64 << 20 };

// The caller owns it, and its `drain` once there is one.
typedef struct etf_member {
  uint64_t recording;
  unsigned number;
  bool tracks_open_spans; // Which costs each span a call.
  // Recorders keep these. Zero them first.
  etf_mapped_file log_file; // No path until there is a file. The offset is the next log's.
  struct etf_drain *drain;
  bool has_failed; // Its files hold what could not be finished, so nobody may add to them.
} etf_member;

// etf_recorder_open, on the member's files if it has them. The config's `log_path` is absolute, and
// outlives the member. A null member gives the recorder files of its own.
etf_status etf_recorder_open_member(etf_recorder *recorder, const etf_host_config *config,
                                    etf_member *member);

ETF_END_DECLS

#endif
