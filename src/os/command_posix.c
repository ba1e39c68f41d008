// A command's streams and signals on any POSIX system.
#include "os/command.h"

#include "format/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

static void (*volatile before_ending)(void), (*volatile on_cut_mapping)(void);

void etf_command_prepare_streams(void) {
  setlocale(LC_CTYPE, "C.UTF-8"); // For wcwidth.
}

size_t etf_command_columns_of(uint32_t character) {
  const int columns = wcwidth((wchar_t)character);
  return columns < 0 ? 1 : (size_t)columns;
}

size_t etf_command_terminal_columns(void) {
  struct winsize size;
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void etf_command_set_variable(const char *name, const char *value) {
  setenv(name, value, 1);
}

extern char **environ;
static volatile pid_t child;

// `input` is -1 for this program's own. It returns an errno.
static int spawn(const char *const *words, int input, int output, pid_t *started) {
  posix_spawn_file_actions_t actions;
  int cause = posix_spawn_file_actions_init(&actions);
  if (cause)
    return cause;
  signal(SIGCHLD, SIG_DFL); // While it is ignored, the system discards the exit status.
  if (input >= 0)
    cause = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  if (!cause && !(cause = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO)))
    cause = posix_spawnp(started, words[0], &actions, NULL, (char *const *)words, environ);
  posix_spawn_file_actions_destroy(&actions);
  return cause;
}

static bool open_pipe(int ends[2]) {
  return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
         fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

int etf_command_capture(const char *const *words, etf_stream output) {
  int ends[2], status = -1;
  pid_t started = 0;
  if (!open_pipe(ends))
    return -1;
  const int cause = spawn(words, -1, ends[1], &started);
  child = started;
  close(ends[1]);
  char bytes[1 << 16];
  for (ssize_t count; (count = read(ends[0], bytes, sizeof bytes)) > 0;)
    output.write(output.context, bytes, (size_t)count);
  close(ends[0]);
  if (!cause)
    waitpid(child, &status, 0);
  child = 0;
  errno = cause;
  return status;
}

bool etf_dialogue_start(etf_dialogue *dialogue, const char *const *words) {
  int input[2], output[2];
  pid_t started = 0;
  if (!open_pipe(input) || !open_pipe(output))
    return false;
  const int cause = spawn(words, input[0], output[1], &started);
  close(input[0]);
  close(output[1]);
  *dialogue = (etf_dialogue){fdopen(input[1], "wb"), fdopen(output[0], "rb"), started};
  errno = cause ? cause : errno;
  return !cause && dialogue->to && dialogue->from;
}

int etf_dialogue_end(etf_dialogue *dialogue) {
  int status = -1;
  if (dialogue->to)
    fclose(dialogue->to);
  if (dialogue->from)
    fclose(dialogue->from);
  waitpid(dialogue->process, &status, 0);
  return status;
}

void etf_command_interrupt_child(void) {
  if (child > 0)
    kill(child, SIGINT);
}

// The Python package's command names its own.
const char *etf_command_python(void) {
  const char *python = getenv("ETFAST_PYTHON");
  return python && *python ? python : "python3";
}

void etf_command_capture_python(const char *script, etf_stream output) {
  etf_command_capture((const char *[]){etf_command_python(), "-I", "-S", "-c", script, NULL},
                      output);
}

char *etf_command_temporary_page(void) {
  const char *parent = getenv("TMPDIR");
  char *path;
  if (asprintf(&path, "%s/etfast-XXXXXX/report.html", parent && *parent ? parent : "/tmp") < 0)
    return NULL;
  char *name = strrchr(path, '/');
  *name = '\0';
  if (!mkdtemp(path)) {
    free(path);
    return NULL;
  }
  *name = '/';
  return path;
}

// An opener either ends at once, or becomes the browser and stays.
bool etf_command_open_in_browser(const char *path) {
#ifdef __APPLE__
  const char *opener = "open";
#else
  const char *opener = "xdg-open";
#endif
  const char *browser = getenv("BROWSER");
  char *whole = realpath(path, NULL);
  const char *words[] = {browser && *browser ? browser : opener, whole, NULL};
  pid_t started = 0;
  int status = whole ? spawn(words, -1, STDERR_FILENO, &started) : -1;
  for (int waited_ms = 0; !status && waited_ms < 2000 && !waitpid(started, &status, WNOHANG);
       waited_ms += 10)
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
  free(whole);
  return status == 0;
}

void etf_command_survive_failed_writes(void) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

static void clean_up_and_die(int signal_number) {
  if (before_ending)
    before_ending();
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

void etf_command_before_ending(void (*clean_up)(void)) {
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
  before_ending = clean_up;
  for (size_t i = 0; i < ETF_COUNT_OF(endings); i++) {
    struct sigaction now;
    if (sigaction(endings[i], NULL, &now) == 0 && now.sa_handler == SIG_DFL)
      signal(endings[i], clean_up_and_die);
  }
}

static void on_bus_error(int signal_number, siginfo_t *info, void *context) {
  (void)context;
  if (info->si_code == BUS_ADRERR)
    on_cut_mapping();
  clean_up_and_die(signal_number);
}

void etf_command_on_cut_mapping(void (*end)(void)) {
  on_cut_mapping = end;
  sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
            NULL);
}
