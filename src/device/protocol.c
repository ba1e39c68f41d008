// Every supported system is little-endian, so a message's header is sent as it is.
#include "device/protocol.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

static bool move(const etf_channel *channel, char *data, size_t size_bytes, bool writes) {
  struct pollfd end = {writes ? channel->to : channel->from, writes ? POLLOUT : POLLIN};
  while (size_bytes) {
    if (channel->while_waiting)
      channel->while_waiting();
    if (poll(&end, 1, 100) <= 0)
      continue;
    const ssize_t count = writes ? write(end.fd, data, size_bytes) : read(end.fd, data, size_bytes);
    if (count < 0 && (errno == EINTR || errno == EAGAIN))
      continue;
    if (count <= 0)
      return false;
    data += count;
    size_bytes -= (size_t)count;
  }
  return true;
}

bool etf_channel_read(const etf_channel *channel, void *data, size_t size_bytes) {
  return move(channel, data, size_bytes, false);
}

bool etf_channel_write(const etf_channel *channel, const void *data, size_t size_bytes) {
  return move(channel, (char *)data, size_bytes, true);
}

bool etf_send(const etf_channel *channel, etf_message_kind kind, uint64_t number,
              etf_text payload) {
  const etf_message message = {kind, (uint32_t)payload.size_bytes, number};
  return etf_channel_write(channel, &message, sizeof message) &&
         etf_channel_write(channel, payload.data, payload.size_bytes);
}

bool etf_receive(const etf_channel *channel, etf_message *message, etf_text *payload) {
  static char bytes[ETF_MAX_MESSAGE_BYTES + 2];
  if (!etf_channel_read(channel, message, sizeof *message) ||
      message->size_bytes > ETF_MAX_MESSAGE_BYTES ||
      !etf_channel_read(channel, bytes, message->size_bytes))
    return false;
  memset(bytes + message->size_bytes, 0, 2);
  *payload = (etf_text){bytes, message->size_bytes};
  return true;
}
