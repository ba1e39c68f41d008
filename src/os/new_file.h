// What each system's etf_new_file_open is built from.
#ifndef ETF_OS_NEW_FILE_H
#define ETF_OS_NEW_FILE_H

#include "os/files.h"

// Opens a file beside `file->path`. On an error, `file->file` stays null and errno holds the cause.
void etf_new_file_open_temporary(etf_new_file *file);

#endif
