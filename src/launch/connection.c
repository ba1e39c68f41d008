// The remote shell gets a fixed script, and from us only a hash and a size.
#include "launch/connection.h"

#include "format/bytes.h"
#include "launch/runner.h"
#include "os/command.h"
#include "tensors/elements.h"
#include "terminal/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>

// One line in single quotes, so that any login shell passes it to sh unchanged.
#define SCRIPT(commands)                                                                           \
  "sh -c 'umask 077; d=$HOME/.etfast; [ -w /data/local/tmp ] && "                                  \
  "d=/data/local/tmp/etfast; " commands "'"

static const char start_agent[] = SCRIPT(
    "mkdir -p \"$d\" && cd \"$d\" || exit; "
    "[ -O . ] && chmod 700 . || { echo \"etfast: $d belongs to another user\" >&2; exit 1; }; "
    "echo; echo \"etfast:$(uname -s) $(uname -m)\"; read -r b n || exit; "
    "if [ -d $b ]; then echo etfast:has; else t=job-$$; mkdir $t && echo etfast:needs && "
    "head -c $n | tar -xzf - -C $t && sync && mv $t $b || { rm -rf $t; exit 1; }; fi; "
    "export ETFAST_DEVICE_MODEL=\"$(getprop ro.product.model 2>/dev/null)\"; unset LD_PRELOAD; "
    "exec $b/lib/ld.so --library-path $b/lib $b/etfast-run serve $b");
static const char remove_folder[] = SCRIPT("rm -rf \"$d\" && echo && echo \"etfast:$d\"");

static etf_dialogue client;
static etf_channel channel;
static bool passes_interrupt, has_passed_interrupt;

// The agent ends at the end of its input. The wait lets its last messages through.
static void disconnect(void) {
  fclose(client.to);
  client.to = NULL;
  poll(&(struct pollfd){channel.from}, 1, etf_progress_was_interrupted() ? 500 : 2000);
  kill(client.process, SIGTERM);
  etf_dialogue_end(&client);
}

static void look_for_interrupt(void) {
  if (!etf_progress_was_interrupted() || has_passed_interrupt)
    return;
  if (!passes_interrupt)
    exit(128 + SIGINT);
  has_passed_interrupt = true;
  etf_send(&channel, ETF_ASK_TO_INTERRUPT, 0, (etf_text){0});
}

void etf_pass_interrupt_on(bool is_on) {
  passes_interrupt = is_on;
}

static void start_client(const char *address, const char *script) {
  const char *const ssh[] = {"ssh", "-T",    "-o",   "ServerAliveInterval=10",
                             "--",  address, script, NULL};
  const char *const only_phone[] = {"adb", "shell", "-T", script, NULL};
  const char *const named_phone[] = {"adb",  "-s", address + strlen("adb:"), "shell", "-T",
                                     script, NULL};
  const char *const *adb = address[strlen("adb")] ? named_phone : only_phone;
  const char *const *words = strncmp(address, "ssh:", 4) == 0 ? ssh : adb;
  // The client must outlive Ctrl-C, which the terminal sends to it too, to bring the runs home.
  void (*const handler)(int) = signal(SIGINT, SIG_IGN);
  const bool is_started = etf_dialogue_start(&client, words);
  signal(SIGINT, handler);
  if (!is_started)
    etf_die("--device needs the program %s, which cannot be started: %s", words[0],
            strerror(errno));
  channel = (etf_channel){fileno(client.from), fileno(client.to), look_for_interrupt};
  fcntl(channel.to, F_SETFL, O_NONBLOCK);
  etf_command_survive_failed_writes();
  atexit(disconnect);
}

// The script's next line. Others come from the login shell's own start-up files.
static const char *read_answer(const char *address) {
  static char line[256];
  for (size_t used = 0; etf_channel_read(&channel, &line[used], 1);) {
    if (line[used] != '\n') {
      used += used + 1 < sizeof line;
      continue;
    }
    line[used] = '\0';
    if (strncmp(line, "etfast:", strlen("etfast:")) == 0)
      return line + strlen("etfast:");
    used = 0;
  }
  etf_die("cannot use %s; the message above says why", address);
}

void etf_name_by_content(const etf_input *file, char name[ETF_CONTENT_NAME_BYTES]) {
  snprintf(name, ETF_CONTENT_NAME_BYTES, "%016llx-%zu",
           (unsigned long long)etf_hash_bytes(file->data, file->size_bytes), file->size_bytes);
}

bool etf_upload(const etf_input *file, const char *title, bool is_in_messages) {
  bool is_open = true;
  for (size_t at = 0; is_open && at < file->size_bytes; at += ETF_CHUNK_BYTES) {
    const etf_text chunk = {(const char *)file->data + at,
                            ETF_MIN(file->size_bytes - at, ETF_CHUNK_BYTES)};
    char text[200];
    snprintf(text, sizeof text, "sending %s: %s of %s", title, ETF_SIZED((double)at),
             ETF_SIZED((double)file->size_bytes));
    if (at % (1 << 20) == 0)
      etf_progress_show(text);
    is_open = is_in_messages ? etf_send(&channel, ETF_DATA, 0, chunk)
                             : etf_channel_write(&channel, chunk.data, chunk.size_bytes);
  }
  etf_progress_show("");
  return is_open;
}

static void open_bundle(etf_input *bundle, const char *address, const char *system) {
  const bool is_arm = strcmp(system, "Linux aarch64") == 0;
  if (!is_arm && strcmp(system, "Linux x86_64") != 0)
    etf_die("%s runs %s, and --device needs Linux or Android on AArch64 or x86-64", address,
            system);
  char *path = etf_installed_file(is_arm ? "etfast-" ETF_VERSION "-aarch64.tar.gz"
                                         : "etfast-" ETF_VERSION "-x86_64.tar.gz");
  if (!path)
    etf_die(
        "this etfast has no runner for %s. To build it, run `make bundle` in a clone of etfast, "
        "on Linux. If you installed etfast, then install it again from that clone",
        system);
  etf_error error;
  etf_require(etf_input_open(bundle, path, &error), &error);
  free(path);
}

const etf_channel *etf_connect(const char *address) {
  if (client.process)
    return &channel;
  start_client(address, start_agent);
  etf_input bundle;
  char name[ETF_CONTENT_NAME_BYTES], line[100];
  open_bundle(&bundle, address, read_answer(address));
  etf_name_by_content(&bundle, name);
  snprintf(line, sizeof line, "bundle-%s %zu\n", name, bundle.size_bytes);
  etf_channel_write(&channel, line, strlen(line));
  if (strcmp(read_answer(address), "needs") == 0)
    etf_upload(&bundle, "the runner", false);
  etf_input_close(&bundle);
  etf_message ready;
  if (!etf_receive(&channel, &ready, &(etf_text){0}))
    etf_die("cannot unpack or start the runner on %s; the message above says why", address);
  if (ready.kind != ETF_IS_READY || ready.number != ETF_PROTOCOL_VERSION)
    etf_die("the runner for %s is from another etfast; run `make bundle` again", address);
  return &channel;
}

void etf_clean_device(const char *address) {
  etf_progress_catch_interrupt(true);
  start_client(address, remove_folder);
  etf_warn("removed %s from %s", read_answer(address), address);
}
