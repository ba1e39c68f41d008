// A command's streams and signals on Windows. Its manifest makes arguments and paths UTF-8.
#include "os/command.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static void (*volatile before_ending)(void);
static UINT users_code_page;

static void restore_console(void) {
  fflush(stdout);
  SetConsoleOutputCP(users_code_page);
}

void etf_command_prepare_streams(void) {
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
  DWORD mode;
  HANDLE console = GetStdHandle(STD_OUTPUT_HANDLE);
  // Within a pipeline, only the last command may change the console.
  if (!GetConsoleMode(console, &mode))
    return;
  SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  users_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  atexit(restore_console);
}

// What lies past 16 bits is mostly emoji and ideographs.
size_t etf_command_columns_of(uint32_t character) {
  WORD type = 0;
  if (character < 0x300)
    return 1;
  if (character > 0xffff)
    return 2;
  GetStringTypeW(CT_CTYPE3, &(WCHAR){(WCHAR)character}, 1, &type);
  if (type & C3_NONSPACING)
    return 0;
  const bool is_hangul = character >= 0xac00 && character <= 0xd7a3;
  const bool is_wide =
      is_hangul || (type & (C3_FULLWIDTH | C3_IDEOGRAPH | C3_HIRAGANA | C3_KATAKANA));
  return is_wide && !(type & C3_HALFWIDTH) ? 2 : 1;
}

size_t etf_command_terminal_columns(void) {
  CONSOLE_SCREEN_BUFFER_INFO console;
  return GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &console)
             ? (size_t)console.dwSize.X
             : 0;
}

void etf_command_set_variable(const char *name, const char *value) {
  SetEnvironmentVariableA(name, value);
}

// The script is in a variable, so that none of it passes through the shell.
void etf_command_capture_python(const char *script, etf_stream output) {
  SetEnvironmentVariableA("ETFAST_SCRIPT", script);
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant.
  FILE *file = _popen("python -I -S -c \"import os; exec(os.environ['ETFAST_SCRIPT'])\"", "rb");
  char bytes[4096];
  for (size_t count; file && (count = fread(bytes, 1, sizeof bytes, file));)
    output.write(output.context, bytes, count);
  if (file)
    _pclose(file);
}

// Each user has a temporary folder of their own.
char *etf_command_temporary_page(void) {
  char folder[MAX_PATH + 1], path[2 * MAX_PATH];
  if (!GetTempPathA(sizeof folder, folder))
    return NULL;
  snprintf(path, sizeof path, "%setfast-%lu.html", folder, GetCurrentProcessId());
  return strdup(path);
}

bool etf_command_open_in_browser(const char *path) {
  enum { LAST_ERROR_CODE = 32 };
  return (INT_PTR)ShellExecuteA(NULL, "open", path, NULL, NULL, SW_SHOWNORMAL) > LAST_ERROR_CODE;
}

// A write that fails raises no signal here.
void etf_command_survive_failed_writes(void) {}

// It has a thread of its own, and the process then ends. A file that is open cannot be removed.
static BOOL WINAPI clean_up_for(DWORD event) {
  (void)event;
  if (users_code_page)
    SetConsoleOutputCP(users_code_page);
  _fcloseall();
  before_ending();
  return FALSE;
}

void etf_command_before_ending(void (*clean_up)(void)) {
  const bool is_first = !before_ending;
  before_ending = clean_up;
  if (is_first)
    SetConsoleCtrlHandler(clean_up_for, TRUE);
}

// A file that is mapped cannot be cut short.
void etf_command_on_cut_mapping(void (*end)(void)) {
  (void)end;
}
