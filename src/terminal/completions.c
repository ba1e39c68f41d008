// The scripts come from the option tables, so they never fall behind.
#include "terminal/completions.h"

#include "terminal/help.h"

#include <stdio.h>
#include <string.h>

static bool has_flag(const etf_command *command, const char *flag) {
  const etf_option *option;
  for (size_t i = 0; (option = etf_command_option(command, i)); i++)
    if (strcmp(option->flag, flag) == 0)
      return true;
  return false;
}

static void for_each_option(const etf_command *command, void (*show)(const etf_option *)) {
  const etf_option *option;
  for (size_t i = 0; (option = etf_command_option(command, i)); i++)
    show(option);
  for (size_t i = 0; command->other_form && (option = etf_command_option(command->other_form, i));
       i++)
    if (!has_flag(command, option->flag))
      show(option);
}

static bool takes_path(const etf_option *option) {
  return option->type->file || strcmp(option->value_name, "FOLDER") == 0;
}

static void show_choices(const etf_option *option) {
  for (const char *c = option->type->parse ? "" : option->type->wanted; *c; c++)
    putchar(*c == '|' ? ' ' : *c);
}

static void show_bash_flag(const etf_option *option) {
  printf("%s ", option->flag);
}

static void show_bash_value(const etf_option *option) {
  if (!option->value_name || takes_path(option))
    return;
  printf("      %s) has_value=1 offers='", option->flag);
  show_choices(option);
  puts("' ;;");
}

static void show_bash(const etf_command *const *commands, size_t count) {
  puts("_etfast() {\n"
       "  local word=${COMP_WORDS[COMP_CWORD]} last=${COMP_WORDS[COMP_CWORD - 1]}\n"
       "  local flags= offers= has_value=\n"
       "  [[ $last == = ]] && last=${COMP_WORDS[COMP_CWORD - 2]}\n"
       "  [[ $word == = ]] && word=\n"
       "  case ${COMP_WORDS[1]} in");
  for (size_t i = 0; i < count; i++) {
    printf("  %s)\n    flags='", commands[i]->name);
    for_each_option(commands[i], show_bash_flag);
    puts("--help'\n    case $last in");
    for_each_option(commands[i], show_bash_value);
    puts("    esac ;;");
  }
  printf("  esac\n  if ((COMP_CWORD == 1)); then\n    has_value=1 offers='");
  for (size_t i = 0; i < count; i++)
    printf("%s ", commands[i]->name);
  puts("--help --version'\n"
       "  elif [[ -z $has_value && $word == -* ]]; then\n"
       "    offers=$flags\n"
       "  fi\n"
       "  [[ $has_value ]] && compopt +o default 2>/dev/null\n"
       "  COMPREPLY=($(compgen -W \"$offers\" -- \"$word\"))\n"
       "}\n"
       "complete -o default -F _etfast etfast");
}

// Within single quotes, and within a specification of _arguments or _describe.
static void show_for_zsh(const char *text) {
  for (; *text; text++)
    if (*text == '\'')
      fputs("'\\''", stdout);
    else
      printf("%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
}

static void show_zsh_flag(const etf_option *option, const char *flag, const char *value_mark) {
  printf(" \\\n      '%s%s%s[", option->type->repeats ? "*" : "", flag,
         option->value_name ? value_mark : "");
  show_for_zsh(option->help);
  putchar(']');
  if (option->value_name && takes_path(option)) {
    printf(":%s:_files", option->value_name);
  } else if (option->value_name) {
    printf(":%s:(", option->value_name);
    show_choices(option);
    putchar(')');
  }
  putchar('\'');
}

static void show_zsh_option(const etf_option *option) {
  show_zsh_flag(option, option->flag, "=");
  if (etf_is_output_option(option))
    show_zsh_flag(option, "-o", "+");
}

static void show_zsh(const etf_command *const *commands, size_t count) {
  puts("#compdef etfast\n_etfast() {\n  local -a offers=(");
  for (size_t i = 0; i < count; i++) {
    printf("    '%s:", commands[i]->name);
    show_for_zsh(commands[i]->summary);
    puts("'");
  }
  puts("  )\n"
       "  if ((CURRENT == 2)); then\n"
       "    _describe command offers\n"
       "    return\n"
       "  fi\n"
       "  shift words\n"
       "  ((CURRENT--))\n"
       "  case $words[1] in");
  for (size_t i = 0; i < count; i++) {
    printf("  %s)\n    _arguments -S '--help[show the options]'", commands[i]->name);
    for_each_option(commands[i], show_zsh_option);
    printf(" \\\n      '%s' ;;\n",
           commands[i]->ends_at_operand ? "*::command:_normal" : "*:file:_files");
  }
  // The first case is that of a file in $fpath.
  puts("  esac\n}\n"
       "if [[ $funcstack[1] == _etfast ]]; then _etfast \"$@\"; else compdef _etfast etfast; fi");
}

void etf_show_completions(const char *shell, const etf_command *const *commands, size_t count) {
  if (strcmp(shell, "bash") == 0)
    show_bash(commands, count);
  else if (strcmp(shell, "zsh") == 0)
    show_zsh(commands, count);
  else
    etf_die("--completions takes bash or zsh, not '%s'", shell);
}
