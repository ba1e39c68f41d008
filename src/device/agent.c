// Runners start in the job's folder, where each file is a link that has the user's name for it.
#include "device/agent.h"

#include "device/cache.h"
#include "device/protocol.h"
#include "os/command.h"
#include "terminal/command_line.h"
#include "terminal/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_BYTES = 512 };

static const etf_channel host = {STDIN_FILENO, STDOUT_FILENO};
static char job[] = "job-XXXXXX";

#define PATH(...) (join((char[PATH_BYTES]){0}, __VA_ARGS__))

static const char *join(char *path, const char *first, const char *second, const char *third) {
  snprintf(path, PATH_BYTES, "%s%s%s", first, second, third);
  return path;
}

static bool answer(int cause, const char *text) {
  return etf_send(&host, cause ? ETF_HAS_FAILED : ETF_IS_DONE, 0,
                  etf_text_of(cause ? strerror(cause) : text));
}

// It takes all the data even after a failure, so that the next message is found. Returns an errno.
static int receive_file(const char *entry, uint64_t size_bytes) {
  const char *unfinished = PATH(job, "/.", entry);
  etf_cache_make_room(size_bytes);
  FILE *file = fopen(unfinished, "wbe");
  if (!file)
    return errno;
  int cause = etf_send(&host, ETF_IS_MISSING, 0, (etf_text){0}) ? 0 : EPIPE;
  etf_message message;
  etf_text data;
  for (; size_bytes && etf_receive(&host, &message, &data); size_bytes -= data.size_bytes)
    if (!cause && fwrite(data.data, 1, data.size_bytes, file) != data.size_bytes)
      cause = errno;
  // A board that loses power must not keep half a file under the whole one's hash.
  if (!cause && (fflush(file) != 0 || fsync(fileno(file)) != 0))
    cause = errno;
  fclose(file);
  cause = size_bytes ? EPIPE : cause;
  if (!cause && (rename(unfinished, entry) != 0 || !etf_cache_hold(entry)))
    cause = errno;
  remove(unfinished);
  return cause;
}

static bool provide_file(etf_text request, uint64_t size_bytes) {
  static unsigned count;
  const char *entry = PATH("file-", request.data, "");
  const char *name = PATH(request.data + strlen(request.data) + 1, "",
                          ""); // A copy, since the data takes its place.
  const int cause = etf_cache_hold(entry) ? 0 : receive_file(entry, size_bytes);
  if (cause)
    return answer(cause, NULL);
  if (strcmp(name, ETF_REMOTE_TENSORS) != 0 && strcmp(name, "-") != 0 &&
      symlink(PATH("../", entry, ""), PATH(job, "/", name)) == 0)
    return answer(0, name);
  // The name is taken, as when both models of a diff are called model.pte.
  char folder[32];
  snprintf(folder, sizeof folder, "/.%u/", ++count);
  const bool is_linked = mkdir(PATH(job, folder, ""), 0700) == 0 &&
                         symlink(PATH("../../", entry, ""), PATH(job, folder, name)) == 0;
  return answer(is_linked ? 0 : errno, PATH(folder + 1, name, ""));
}

// The bundle has its own C library, so its programs start through its own loader.
static bool start_runner(etf_dialogue *runner, const char *bundle, etf_text arguments) {
  const char **words = (const char **)calloc(arguments.size_bytes + 5, sizeof *words);
  if (!words)
    return false;
  words[0] = PATH("../", bundle, "/lib/ld.so");
  words[1] = "--library-path";
  words[2] = PATH("../", bundle, "/lib");
  words[3] = PATH("../", bundle, "/etfast-run");
  for (size_t at = 0, count = 4; at < arguments.size_bytes; at += strlen(words[count++]) + 1)
    words[count] = arguments.data + at;
  const bool is_started = chdir(job) == 0 && etf_dialogue_start(runner, words);
  free((void *)words);
  return chdir("..") == 0 && is_started;
}

// False if the host is gone.
static bool relay(const etf_dialogue *runner, int checkpoints) {
  struct pollfd ends[] = {
      {fileno(runner->from), POLLIN}, {checkpoints, POLLIN}, {host.from, POLLIN}};
  static char bytes[ETF_CHUNK_BYTES];
  while (ends[0].fd >= 0 || ends[1].fd >= 0) {
    if (poll(ends, 3, -1) <= 0)
      continue;
    etf_message message;
    if (ends[2].revents && !etf_receive(&host, &message, &(etf_text){0}))
      return false;
    if (ends[2].revents)
      kill(runner->process, SIGINT);
    for (size_t i = 0; i < 2; i++) {
      const ssize_t count = ends[i].revents ? read(ends[i].fd, bytes, sizeof bytes) : 0;
      if (ends[i].revents && count <= 0)
        ends[i].fd = -1;
      if (count > 0 &&
          !etf_send(&host, i ? ETF_CHECKPOINT_DATA : ETF_DATA, 0, (etf_text){bytes, (size_t)count}))
        return false;
    }
  }
  return true;
}

static bool run(const char *bundle, etf_text arguments, bool shows_progress) {
  int checkpoints[2];
  char number[16];
  etf_dialogue runner;
  if (pipe(checkpoints) != 0 || fcntl(checkpoints[0], F_SETFD, FD_CLOEXEC) != 0)
    return answer(errno, NULL);
  snprintf(number, sizeof number, "%d", checkpoints[1]);
  setenv(ETF_CHECKPOINTS_VARIABLE, number, 1);
  if (shows_progress)
    setenv(ETF_PROGRESS_VARIABLE, "1", 1);
  if (!start_runner(&runner, bundle, arguments))
    return answer(errno, NULL);
  close(checkpoints[1]);
  const bool has_host = relay(&runner, checkpoints[0]);
  if (!has_host)
    kill(runner.process, SIGKILL);
  close(checkpoints[0]);
  const int status = etf_dialogue_end(&runner);
  return has_host && etf_send(&host, ETF_IS_DONE, (uint64_t)status, (etf_text){0});
}

static bool send_tensors(void) {
  static char bytes[ETF_CHUNK_BYTES];
  const char *path = PATH(job, "/", ETF_REMOTE_TENSORS);
  FILE *file = fopen(path, "rbe");
  if (!file)
    return answer(errno, NULL);
  bool has_host = true;
  for (size_t count; has_host && !feof(file) && !ferror(file);) {
    count = fread(bytes, 1, sizeof bytes, file);
    has_host = etf_send(&host, ETF_DATA, 0, (etf_text){bytes, count});
  }
  const int cause = ferror(file) ? EIO : 0;
  fclose(file);
  remove(path);
  return has_host && answer(cause, "");
}

int etf_serve(const char *bundle) {
  // adbd hangs up when the connection is lost. The end of standard input then follows.
  signal(SIGHUP, SIG_IGN);
  signal(SIGINT, SIG_DFL);
  etf_command_survive_failed_writes();
  if (!etf_cache_hold(bundle) || !mkdtemp(job) || !etf_cache_hold(job))
    etf_die("cannot write to the device's folder: %s", strerror(errno));
  etf_cache_make_room(0);
  etf_message request;
  etf_text payload;
  for (bool has_host = etf_send(&host, ETF_IS_READY, ETF_PROTOCOL_VERSION, (etf_text){0});
       has_host && etf_receive(&host, &request, &payload);) {
    if (request.kind == ETF_ASK_FOR_FILE)
      has_host = provide_file(payload, request.number);
    else if (request.kind == ETF_ASK_TO_RUN)
      has_host = run(bundle, payload, request.number);
    else if (request.kind == ETF_ASK_FOR_TENSORS)
      has_host = send_tensors();
  }
  etf_cache_remove(job);
  return ETF_EXIT_OK;
}
