// Writing files without surprises: no SIGXFSZ, no short writes, no half-written result.
#ifndef ETF_OS_FILES_H
#define ETF_OS_FILES_H

#include <etfast/types.h>

#include <stdio.h>

ETF_BEGIN_DECLS

// Tells a file from all others, whatever it is called.
typedef struct etf_file_id {
  uint64_t device, inode;
} etf_file_id;

static inline bool etf_same_file(etf_file_id a, etf_file_id b) {
  return a.device == b.device && a.inode == b.inode;
}

typedef struct etf_file_facts {
  etf_file_id id;
  uint64_t size_bytes;
  bool is_regular, is_pipe;
} etf_file_facts;

// Of a file or folder by its path, or of an open file. False, and all zeros, on an error.
bool etf_path_describe(const char *path, etf_file_facts *facts);
bool etf_file_describe(int file, etf_file_facts *facts);

// The part of a path after its folders.
const char *etf_path_name(const char *path);

// False with errno set, also if it exists.
bool etf_folder_create(const char *path);

// Both give a descriptor, or -1 with errno set. The second creates or empties the file.
int etf_file_open_to_read(const char *path);
int etf_file_open_emptied(const char *path);

// As pread.
int64_t etf_file_read_at(int file, void *data, size_t size_bytes, uint64_t offset);

// Both give a descriptor for reading and writing, or -1 with errno set. The first refuses a file
// that exists, and the second one that was replaced.
int etf_file_create(const char *path, etf_file_id *id);
int etf_file_reopen(const char *path, etf_file_id id);

// Says that a file of etf_file_create's will not be opened again. See kept_files.h.
void etf_file_release(etf_file_id id);

// Renames a file onto another. False with errno set.
bool etf_file_replace(const char *from, const char *to);

// These leave errno as it is. Nothing depends on whether they work.
void etf_file_cut(int file, uint64_t size_bytes);
void etf_file_close(int file);
void etf_file_remove(const char *path);

// Calls `visit` with the name of each file in the folder of `path`, until that gives an error.
// A folder that cannot be listed counts as empty.
etf_status etf_list_beside(const char *path, etf_status (*visit)(void *context, const char *name),
                           void *context);

// A path that still leads to the same place after a chdir. free() releases it; null on an error.
char *etf_absolute_path(const char *path);

// False, with errno set, if a file of this size would get the process a SIGXFSZ.
bool etf_file_size_allowed(uint64_t size_bytes);

etf_status etf_file_write_at(int file, const void *data, size_t size_bytes, uint64_t offset);

// A file that is written beside its path and renamed onto it when whole. Devices, pipes and
// links to a descriptor of ours are written directly.
typedef struct etf_new_file {
  FILE *file;
  char *path, *temporary_path;
} etf_new_file;

// On an error, errno holds the cause.
etf_status etf_new_file_open(etf_new_file *file, const char *path);

// Keeps the file if `status` is ETF_OK and every write worked, and removes it otherwise.
etf_status etf_new_file_finish(etf_new_file *file, etf_status status);

// Opens a file beside `file->path`. On an error, `file->file` stays null and errno holds the cause.
void etf_new_file_open_temporary(etf_new_file *file);

ETF_END_DECLS

#endif
