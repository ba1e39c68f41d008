// Opening a new file on Windows.
#include "os/files.h"

#include <errno.h>
#include <io.h>

etf_status etf_new_file_open(etf_new_file *file, const char *path) {
  *file = (etf_new_file){0};
  etf_file_facts existing;
  const bool exists = etf_path_describe(path, &existing);
  if (exists && !existing.is_regular)
    file->file = fopen(path, "wb");
  else if ((!exists || _access(path, W_OK) == 0) && (file->path = strdup(path)))
    etf_new_file_open_temporary(file);
  return file->file ? ETF_OK
                    : etf_new_file_finish(file, errno == ENOMEM ? ETF_ERROR_MEMORY : ETF_ERROR_IO);
}
