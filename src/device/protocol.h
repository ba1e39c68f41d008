// The messages between `etfast` and its agent on a device. They travel over the standard streams of
// one ssh or adb process, so no file name or note ever reaches a shell.
#ifndef ETF_DEVICE_PROTOCOL_H
#define ETF_DEVICE_PROTOCOL_H

#include "base/printer.h"

// The agent sets it for the runner, to the descriptor that takes checkpoints.
#define ETF_CHECKPOINTS_VARIABLE "ETFAST_CHECKPOINTS"

enum { ETF_PROTOCOL_VERSION = 1, ETF_MAX_MESSAGE_BYTES = 1 << 20, ETF_CHUNK_BYTES = 1 << 16 };

typedef enum etf_message_kind {
  // From the host. Texts end with a zero.
  ETF_ASK_FOR_FILE = 1, // A hash and a name; `number` is the size. If it is missing, DATA follows.
  ETF_ASK_TO_RUN,       // The runner's arguments; `number` says whether to show progress.
  ETF_ASK_TO_INTERRUPT,
  ETF_ASK_FOR_TENSORS,
  // From the agent.
  ETF_IS_READY, // `number` is the protocol's version.
  ETF_IS_MISSING,
  ETF_IS_DONE, // The path of a file; or, in `number`, the runner's wait status.
  ETF_HAS_FAILED,
  ETF_CHECKPOINT_DATA,
  // From either.
  ETF_DATA
} etf_message_kind;

#define ETF_REMOTE_TENSORS "tensors.out"

// A checkpoint is a raw log, without a part that the checkpoint before it already had.
typedef struct etf_checkpoint {
  uint32_t size_bytes, known_begin, known_end;
} etf_checkpoint;

typedef struct etf_message {
  uint32_t kind, size_bytes;
  uint64_t number;
} etf_message;

typedef struct etf_channel {
  int from, to;
  void (*while_waiting)(void); // Optional. It is called ten times a second.
} etf_channel;

// All are false if the other side is gone.
bool etf_channel_read(const etf_channel *channel, void *data, size_t size_bytes);
bool etf_channel_write(const etf_channel *channel, const void *data, size_t size_bytes);
bool etf_send(const etf_channel *channel, etf_message_kind kind, uint64_t number, etf_text payload);
// The payload has two zeros after it, and lasts until the next call.
bool etf_receive(const etf_channel *channel, etf_message *message, etf_text *payload);

#endif
