// The script comes from the option tables, so it never falls behind. zsh runs bash's.
#include "terminal/help.h"

#include <stdio.h>
#include <string.h>

static void show_flags(const etf_command *command) {
  const etf_option *option;
  for (; command; command = command->other_form)
    for (size_t i = 0; (option = etf_command_option(command, i)); i++)
      printf("%s ", option->flag);
}

// A value that is a path is left to the shell.
static void show_values(const etf_command *command) {
  const etf_option *option;
  for (; command; command = command->other_form)
    for (size_t i = 0; (option = etf_command_option(command, i)); i++)
      if (option->value_name && !option->type->file && strcmp(option->value_name, "FOLDER") != 0)
        printf("      %s) offers='%s' ;;\n", option->flag,
               option->type->parse ? "|" : option->type->wanted);
}

void etf_show_completions(const char *shell, const etf_command *const *commands, size_t count) {
  if (strcmp(shell, "zsh") == 0)
    puts("autoload -U bashcompinit && bashcompinit");
  else if (strcmp(shell, "bash") != 0)
    etf_die("--completions takes bash or zsh, not '%s'", shell);
  puts("_etfast() {\n"
       "  local word=${COMP_WORDS[COMP_CWORD]} last=${COMP_WORDS[COMP_CWORD - 1]}\n"
       "  local flags= offers= before=\n"
       "  [[ $last == '=' ]] && last=${COMP_WORDS[COMP_CWORD - 2]}\n"
       "  [[ $word == '=' ]] && word=\n"
       "  [[ $word == --*=* ]] && last=${word%%=*} before=${word%%=*}= word=${word#*=}\n"
       "  case ${COMP_WORDS[1]} in");
  for (size_t i = 0; i < count; i++) {
    printf("  %s)\n    flags='", commands[i]->name);
    show_flags(commands[i]);
    puts("--help'\n    case $last in");
    show_values(commands[i]);
    puts("    esac ;;");
  }
  printf("  esac\n  ((COMP_CWORD == 1)) && offers='");
  for (size_t i = 0; i < count; i++)
    printf("%s ", commands[i]->name);
  puts("--help --version'\n"
       "  [[ -z $offers && $word == -* ]] && offers=$flags\n"
       "  [[ $offers ]] && compopt +o default 2>/dev/null\n"
       "  COMPREPLY=($(compgen -P \"$before\" -W \"${offers//|/ }\" -- \"$word\"))\n"
       "}\n"
       "complete -o default -F _etfast etfast");
}
