// etfast record: runs a program with the stand-in library in place of ExecuTorch's own.
#include "cli/commands.h"

#include "format/bytes.h"
#include "host/paths.h"
#include "options/recording.h"
#include "render/rewrite.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct record_flags {
  etf_recording recording;
  const char *output;
} record_flags;

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
static volatile pid_t child;
static volatile bool leads_session;

// The program may change its folder, so paths travel whole.
static void export_path(const char *variable, const char *path) {
  char folder[PATH_MAX], whole[2 * PATH_MAX];
  if (path[0] != '/' && getcwd(folder, sizeof folder)) {
    snprintf(whole, sizeof whole, "%s/%s", folder, path);
    path = whole;
  }
  setenv(variable, path, 1);
}

static void export_options(const etf_arguments *arguments) {
  for (size_t i = 0; i < arguments->given_count; i++) {
    const etf_option *option = arguments->given[i].option;
    if (option->variable && option->type->file)
      export_path(option->variable, arguments->given[i].text);
    else if (option->variable)
      setenv(option->variable, arguments->given[i].text, 1);
  }
}

static void export_hook(void) {
  char *hook = etf_installed_file("libetfast_audit.so"),
       *stand_in = etf_installed_file("libetfast_etdump.so");
  if (!hook || !stand_in)
    etf_die("this etfast was built without its stand-in library, which needs Linux and "
            "ExecuTorch; " ETF_INSTALL_ADVICE ", and build or install etfast again");
  if (strchr(hook, ':'))
    etf_die("the loader cannot use %s, whose path has a colon; install etfast elsewhere", hook);
  const char *others = getenv("LD_AUDIT");
  char hooks[2 * PATH_MAX];
  snprintf(hooks, sizeof hooks, "%s%s%s", hook, others ? ":" : "", others ? others : "");
  setenv("LD_AUDIT", hooks, 1);
  setenv(ETF_STAND_IN_VARIABLE, stand_in, 1);
  free(hook);
  free(stand_in);
}

// Better now than after the program has run.
static void check_new_file(const char *path) {
  if (path && access(path, F_OK) == 0)
    etf_die("%s: %s", path, etf_status_message(ETF_ERROR_EXISTS));
}

static void make_scratch_file(char path[PATH_MAX], const char *start, const char *variable) {
  snprintf(path, PATH_MAX, "%s.XXXXXX", start);
  int file = mkstemp(path);
  if (file < 0)
    etf_die("cannot create %s: %s", path, strerror(errno));
  close(file);
  export_path(variable, path);
}

// A terminal sends its signals to the whole group, so only those from a process are passed on.
static void pass_on(int signal_number, siginfo_t *info, void *context) {
  (void)context;
  bool hangs_up_leader_alone = signal_number == SIGHUP && leads_session;
  if ((info->si_code <= 0 || hangs_up_leader_alone) && child > 0)
    kill(child, signal_number);
}

static int run_program(const char **words) {
  sigset_t passed, before;
  sigemptyset(&passed);
  for (size_t i = 0; i < ETF_COUNT_OF(passed_signals); i++)
    sigaddset(&passed, passed_signals[i]);
  sigprocmask(SIG_BLOCK, &passed, &before);
  leads_session = getsid(0) == getpid();
  child = fork();
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, NULL);
    execvp(words[0], (char *const *)words);
    int cause = errno;
    etf_warn("cannot run %s: %s", words[0], strerror(cause));
    unlink(getenv(ETF_NOTES_VARIABLE));
    _exit(cause == ENOENT ? 127 : 126);
  }
  struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
  for (size_t i = 0; i < ETF_COUNT_OF(passed_signals); i++)
    sigaction(passed_signals[i], &action, NULL);
  sigprocmask(SIG_SETMASK, &before, NULL);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    etf_die("cannot run %s: %s", words[0], strerror(errno));
  child = 0;
  return status;
}

// The libraries cannot print, so they leave notes: a line each, a word and maybe a message.
static void relay_notes(const char *path, const char *program) {
  FILE *notes = fopen(path, "r");
  if (!notes)
    return;
  bool loaded = false, created = false, recorded = false, refused = false;
  char line[1024], last[sizeof line] = "";
  while (fgets(line, sizeof line, notes)) {
    char *end = strchr(line, '\n');
    if (end)
      *end = '\0';
    loaded |= strcmp(line, "loaded") == 0;
    created |= strcmp(line, "created") == 0;
    recorded |= strcmp(line, "recorded") == 0;
    refused |= strncmp(line, "refused ", 8) == 0;
    if (strchr(line, ' ') && strcmp(line, last) != 0) {
      etf_warn("%s", strchr(line, ' ') + 1);
      memcpy(last, line, sizeof last);
    }
  }
  fclose(notes);
  unlink(path);
  if (recorded || refused)
    return;
  if (created)
    etf_warn("nothing was recorded: %s made an ETDumpGen, but the runtime never used it. Give it "
             "to the Module, and build ExecuTorch with -DEXECUTORCH_ENABLE_EVENT_TRACER=ON",
             program);
  else if (loaded)
    etf_warn("nothing was recorded: %s made no ETDumpGen. Turn its tracing on; in Python, pass "
             "enable_etdump=True",
             program);
  else
    etf_warn("nothing was recorded: %s did not load libexecutorch_etdump.so. If it links "
             "ExecuTorch statically, link libetfast_etdump.a in place of etdump; if ExecuTorch is "
             "missing, " ETF_INSTALL_ADVICE,
             program);
}

// Joins the dumps that the program's tracers left. Where that fails, they stay.
static bool save_output(const char *spool, const char *path) {
  FILE *file = fopen(spool, "r");
  bool is_empty = !file || fgetc(file) == EOF;
  if (file)
    fclose(file);
  etf_status status = ETF_OK;
  etf_error error;
  etf_trace *trace = NULL;
  if (is_empty) {
    etf_warn("%s was not written: no tracer left a dump. To keep the trace of a program that dies, "
             "use --log",
             path);
  } else if ((status = etf_trace_open(&spool, 1, &trace, &error)) == ETF_OK) {
    etf_output_open(path);
    const etf_stream stream = etf_output_stream();
    if ((status = etf_rewrite_trace(trace, &(etf_rewrite){0}, &stream, &error)) == ETF_OK)
      etf_output_close();
  }
  etf_trace_close(trace);
  if (status == ETF_OK)
    unlink(spool);
  else
    etf_warn("%s was not written, and what was recorded is in %s: %s", path, spool, error.message);
  return status == ETF_OK;
}

static int die_alike(int signal_number) {
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  signal(signal_number, SIG_DFL);
  raise(signal_number);
  return 128 + signal_number;
}

static int run(void *parsed, const etf_arguments *arguments) {
  const record_flags *flags = parsed;
  const etf_recording recording = flags->recording;
  etf_error error;
  etf_require(etf_recording_check(&recording, &error), &error);
  const char *output = flags->output;
  if (output && recording.drain_path)
    etf_die("--drain writes its own dumps, so it cannot go with -o");
  char *first_drained = recording.drain_path ? etf_drain_file_path(recording.drain_path, 0) : NULL;
  check_new_file(recording.log_path);
  check_new_file(recording.drain_path);
  check_new_file(first_drained);
  free(first_drained);
  export_hook();
  export_options(arguments);
  const char *folder = getenv("TMPDIR");
  char notes[PATH_MAX], spool[PATH_MAX], start[PATH_MAX - 8];
  snprintf(start, sizeof start, "%s/etfast-notes", folder && *folder ? folder : "/tmp");
  make_scratch_file(notes, start, ETF_NOTES_VARIABLE);
  if (output)
    make_scratch_file(spool, strncmp(output, "/dev/", 5) == 0 ? start : output,
                      ETF_OUTPUT_VARIABLE);

  int status = run_program(arguments->operands);
  relay_notes(notes, arguments->operands[0]);
  bool saved = !output || save_output(spool, output);
  if (WIFSIGNALED(status))
    return die_alike(WTERMSIG(status));
  return saved || WEXITSTATUS(status) ? WEXITSTATUS(status) : ETF_EXIT_BAD_INPUT;
}

static const etf_option options[] = {{"--output", "FILE",
                                      "also write all that was recorded to FILE, at exit",
                                      &etf_output_file_type, offsetof(record_flags, output)},
                                     {0}};

const etf_command etf_record_command = {
    .name = "record",
    .summary = "Profile a program that uses ETDumpGen, unchanged",
    .operands = "-- COMMAND...",
    .details = "The program records through etfast, and gets its dump from its usual calls. Its "
               "output, exit\n"
               "status and signals pass through. It must load ExecuTorch's etdump as a shared "
               "library, as the\n"
               "Python bindings do.",
    .examples = "  etfast record -- python profile.py\n"
                "  etfast record --profile-every 8 -o app.etdp -- ./app --model model.pte\n"
                "  etfast record --log app.log --keep-last 100 -- ./app\n",
    .groups = {{options}, {etf_recording_options, offsetof(record_flags, recording)}},
    ETF_DEFAULT_FLAGS(record_flags, .output = NULL),
    .min_operands = 1,
    .ends_at_operand = true,
    .run = run};
