// The host's side of device/protocol.h.
#include "launch/remote.h"

#include "base/dictionary.h"
#include "format/bytes.h"
#include "launch/connection.h"
#include "os/files.h"
#include "terminal/command_line.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static etf_text send_file(const char *address, const char *path) {
  const etf_channel *channel = etf_connect(address);
  etf_input file;
  etf_error error;
  etf_require(etf_input_open(&file, path, &error), &error);
  char request[ETF_CONTENT_NAME_BYTES + 256];
  etf_name_by_content(&file, request);
  char *name = request + strlen(request) + 1;
  snprintf(name, 256, "%s", etf_path_name(path));
  etf_message answer;
  etf_text text;
  bool is_open = etf_send(channel, ETF_ASK_FOR_FILE, file.size_bytes,
                          (etf_text){request, (size_t)(name - request) + strlen(name)}) &&
                 etf_receive(channel, &answer, &text);
  if (is_open && answer.kind == ETF_IS_MISSING)
    is_open = etf_upload(&file, "a file", true) && etf_receive(channel, &answer, &text);
  if (!is_open)
    etf_die("the connection to %s was lost while %s was being sent", address, path);
  if (answer.kind != ETF_IS_DONE)
    etf_die("cannot store %s (%s) on %s: %s", path, ETF_SIZED((double)file.size_bytes), address,
            text.data);
  etf_input_close(&file);
  return (etf_text){text.data, text.size_bytes + 1};
}

const char *etf_remote_path(const char *address, const char *path) {
  static etf_dictionary paths, answers;
  static ETF_ARRAY(const char *) remote_paths;
  const uint32_t number = etf_dictionary_add(&paths, etf_text_of(path));
  if (number == ETF_NONE || (number == remote_paths.count && !ETF_APPEND(remote_paths, NULL)))
    etf_die("out of memory");
  // A descriptor's path stands for another file each time.
  if (!remote_paths.items[number] || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0)
    remote_paths.items[number] = etf_dictionary_keep(&answers, send_file(address, path)).data;
  if (!remote_paths.items[number])
    etf_die("out of memory");
  return remote_paths.items[number];
}

// The last checkpoint may be cut short.
static void replay(etf_text checkpoints, etf_printer *log) {
  etf_checkpoint one;
  while (checkpoints.size_bytes >= sizeof one) {
    memcpy(&one, checkpoints.data, sizeof one);
    checkpoints = etf_text_from(checkpoints, sizeof one);
    if (one.known_begin > one.known_end ||
        one.known_end > ETF_MIN(log->bytes.count, one.size_bytes))
      return;
    const size_t rest_bytes = one.size_bytes - one.known_end;
    if (checkpoints.size_bytes < one.known_begin + rest_bytes)
      return;
    if (one.known_begin)
      memcpy(log->bytes.items, checkpoints.data, one.known_begin);
    log->bytes.count = one.known_end;
    etf_print_bytes(log, checkpoints.data + one.known_begin, rest_bytes);
    checkpoints = etf_text_from(checkpoints, one.known_begin + rest_bytes);
  }
}

int etf_run_remotely(const char *address, etf_text words, etf_printer *output,
                     etf_printer *finished_runs) {
  const etf_channel *channel = etf_connect(address);
  if (words.size_bytes > ETF_MAX_MESSAGE_BYTES)
    etf_die("the command line is over the limit of 1 MiB");
  etf_printer checkpoints = {0};
  etf_message message = {0};
  etf_text data = {0};
  bool is_open = etf_send(channel, ETF_ASK_TO_RUN, isatty(STDERR_FILENO), words);
  etf_pass_interrupt_on(true);
  while (is_open && (is_open = etf_receive(channel, &message, &data)) &&
         (message.kind == ETF_DATA || message.kind == ETF_CHECKPOINT_DATA))
    etf_print_bytes(message.kind == ETF_DATA ? output : &checkpoints, data.data, data.size_bytes);
  etf_pass_interrupt_on(false);
  if (is_open && message.kind != ETF_IS_DONE)
    etf_die("cannot start the runner on %s: %s", address, data.data);
  const int status = is_open ? (int)(message.number & 0xffff) : ETF_CONNECTION_LOST;
  if (status)
    replay(etf_printed(&checkpoints), finished_runs);
  free(checkpoints.bytes.items);
  return status;
}

void etf_fetch_tensors(const char *address, const char *path) {
  const etf_channel *channel = etf_connect(address);
  FILE *file = fopen(path, "wb");
  etf_message message = {0};
  etf_text data = {0};
  bool is_open = etf_send(channel, ETF_ASK_FOR_TENSORS, 0, data), is_written = file != NULL;
  while (is_written && is_open && (is_open = etf_receive(channel, &message, &data)) &&
         message.kind == ETF_DATA)
    is_written = fwrite(data.data, 1, data.size_bytes, file) == data.size_bytes;
  if (!is_written || fclose(file) != 0)
    etf_die("cannot write the tensors: %s", strerror(errno));
  if (message.kind != ETF_IS_DONE)
    etf_die("cannot fetch the tensors from %s: %s", address,
            is_open ? data.data : "the connection was lost");
}
