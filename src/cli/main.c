// The etfast command.
#include "cli/commands.h"

#include "format/bytes.h"
#include "read/file_kinds.h"
#include "terminal/help.h"

static const etf_command *const commands[] = {
    &etf_run_command,      &etf_record_command,  &etf_report_command, &etf_diff_command,
    &etf_accuracy_command, &etf_memory_command,  &etf_trace_command,  &etf_html_command,
    &etf_tensors_command,  &etf_kernels_command, &etf_events_command, &etf_check_command,
    &etf_convert_command,  &etf_clean_command};

static void show_help(FILE *to) {
  fputs("etfast records and explains ExecuTorch profiles (ETDumps).\n\nusage: etfast COMMAND "
        "[options]\n\ncommands:\n",
        to);
  for (size_t i = 0; i < ETF_COUNT_OF(commands); i++)
    fprintf(to, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
  fputs("\nexamples:\n"
        "  etfast run model.pte -o model.etdp\n"
        "  etfast report model.etdp --by instruction --pte model.pte\n"
        "  etfast diff before.etdp after.etdp\n\n"
        "`etfast COMMAND --help` says more. The exit status is 1 if a check failed, 2 for\n"
        "bad usage or input, and 3 if a gate could not decide.\n"
        "To complete with Tab: eval \"$(etfast --completions bash)\", or zsh.\n",
        to);
}

static const etf_command *find_command(const char *name) {
  for (size_t i = 0; i < ETF_COUNT_OF(commands); i++)
    if (strcmp(name, commands[i]->name) == 0)
      return commands[i];
  if (strchr(name, '.'))
    etf_die("'%s' is no command; try `etfast %s %s`", name, strstr(name, ".pte") ? "run" : "report",
            name);
  etf_guess guess = {name, strlen(name)};
  for (size_t i = 0; i < ETF_COUNT_OF(commands); i++)
    etf_guess_offer(&guess, commands[i]->name);
  etf_guess_offer(&guess, "--help");
  etf_guess_offer(&guess, "--version");
  etf_guess_offer(&guess, "--completions");
  if (guess.name)
    etf_die("'%s' is no command; did you mean `etfast %s`?", name, guess.name);
  etf_die("'%s' is no command; see `etfast --help`", name);
}

static bool asks_for_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

// Other than with --pte, or as an output.
static bool names_a_model(char *const *words) {
  for (char *const *word = words; *word; word++)
    if (strcmp(*word, "--before") == 0)
      return false;
  for (const char *last = ""; *words; last = *words++)
    if (**words != '-' && strcmp(last, "--pte") != 0 && strcmp(last, "-o") != 0 &&
        strcmp(last, "--output") != 0 && etf_is_model_path(*words))
      return true;
  return false;
}

int main(int count, char **words) {
  if (count < 2 || asks_for_help(words[1]) || (count == 2 && strcmp(words[1], "help") == 0)) {
    show_help(count < 2 ? stderr : stdout);
    return count < 2 ? ETF_EXIT_BAD_INPUT : ETF_EXIT_OK;
  }
  if (strcmp(words[1], "--version") == 0) {
    puts("etfast " ETF_VERSION);
    return ETF_EXIT_OK;
  }
  if (strcmp(words[1], "--completions") == 0) {
    etf_show_completions(count > 2 ? words[2] : "", commands, ETF_COUNT_OF(commands));
    return ETF_EXIT_OK;
  }
  if (strcmp(words[1], "help") == 0) {
    etf_command_show_help(find_command(words[2]));
    return ETF_EXIT_OK;
  }
  const etf_command *command = find_command(words[1]);
  if (command == &etf_diff_command && names_a_model(words + 2))
    command = &etf_model_diff_command;
  return etf_command_main(command, count - 1, words + 1);
}
