// Files on Windows. Paths are in the program's code page, as they are for fopen.
#include "os/files.h"

#include "os/disk_share.h"

#include "format/bytes.h"

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

enum { MAX_CALL_BYTES = 1 << 30 };

static bool describe(HANDLE file, etf_file_facts *facts) {
  *facts = (etf_file_facts){0};
  if (file == INVALID_HANDLE_VALUE)
    return false;
  BY_HANDLE_FILE_INFORMATION info;
  facts->is_pipe = GetFileType(file) == FILE_TYPE_PIPE;
  if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &info))
    *facts = (etf_file_facts){
        {info.dwVolumeSerialNumber, (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow},
        (uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow,
        .is_regular = !(info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)};
  return true;
}

bool etf_path_describe(const char *path, etf_file_facts *facts) {
  // To open a pipe would connect to it.
  *facts = (etf_file_facts){.is_pipe = _strnicmp(path, "\\\\.\\pipe\\", 9) == 0};
  if (facts->is_pipe)
    return true;
  // The last flag lets it open folders.
  HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                            OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
  if (!describe(file, facts))
    return false;
  CloseHandle(file);
  return true;
}

bool etf_file_describe(int file, etf_file_facts *facts) {
  return describe((HANDLE)_get_osfhandle(file), facts);
}

const char *etf_path_name(const char *path) {
  const char *name = path;
  for (; *path; path++)
    if (strchr("/\\:", *path))
      name = path + 1;
  return name;
}

bool etf_folder_create(const char *path) {
  return _mkdir(path) == 0;
}

static int open_binary(const char *path, int flags) {
  const int file = _open(path, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  const DWORD attributes =
      file < 0 && errno == EACCES ? GetFileAttributesA(path) : INVALID_FILE_ATTRIBUTES;
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY))
    errno = flags & _O_EXCL ? EEXIST : EISDIR;
  return file;
}

int etf_file_open_to_read(const char *path) {
  return open_binary(path, _O_RDONLY);
}

int etf_file_open_emptied(const char *path) {
  return open_binary(path, _O_RDWR | _O_CREAT | _O_TRUNC);
}

int64_t etf_file_read_at(int file, void *data, size_t size_bytes, uint64_t offset) {
  if (GetFileType((HANDLE)_get_osfhandle(file)) != FILE_TYPE_DISK)
    return -1;
  const int64_t place = _telli64(file);
  _lseeki64(file, (int64_t)offset, SEEK_SET);
  const int got = _read(file, data, (unsigned)ETF_MIN(size_bytes, MAX_CALL_BYTES));
  _lseeki64(file, place, SEEK_SET);
  return got;
}

int etf_file_create(const char *path, etf_file_id *id) {
  const int file = open_binary(path, _O_RDWR | _O_CREAT | _O_EXCL);
  etf_file_facts facts;
  *id = file >= 0 && etf_file_describe(file, &facts) ? facts.id : (etf_file_id){0};
  return file;
}

int etf_file_reopen(const char *path, etf_file_id id) {
  const int file = open_binary(path, _O_RDWR);
  etf_file_facts facts;
  if (file < 0 || (etf_file_describe(file, &facts) && etf_same_file(facts.id, id)))
    return file;
  _close(file);
  errno = ENOENT;
  return -1;
}

bool etf_file_replace(const char *from, const char *to) {
  if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING))
    return true;
  errno = EACCES; // Most often, another program has it open.
  return false;
}

void etf_file_cut(int file, uint64_t size_bytes) {
  const FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (int64_t)size_bytes};
  SetFileInformationByHandle((HANDLE)_get_osfhandle(file), FileEndOfFileInfo, (void *)&end,
                             sizeof end);
}

void etf_file_close(int file) {
  _close(file);
}

void etf_file_remove(const char *path) {
  DeleteFileA(path);
}

etf_status etf_list_beside(const char *path, etf_status (*visit)(void *context, const char *name),
                           void *context) {
  const size_t folder_bytes = (size_t)(etf_path_name(path) - path);
  char *pattern = malloc(folder_bytes + sizeof "*");
  if (!pattern)
    return ETF_ERROR_MEMORY;
  snprintf(pattern, folder_bytes + sizeof "*", "%.*s*", (int)folder_bytes, path);
  WIN32_FIND_DATAA entry;
  HANDLE listing = FindFirstFileA(pattern, &entry);
  free(pattern);
  if (listing == INVALID_HANDLE_VALUE)
    return ETF_OK;
  etf_status status;
  do
    status = visit(context, entry.cFileName);
  while (status == ETF_OK && FindNextFileA(listing, &entry));
  FindClose(listing);
  return status;
}

char *etf_absolute_path(const char *path) {
  return _fullpath(NULL, path, 0);
}

bool etf_file_size_allowed(uint64_t size_bytes) {
  (void)size_bytes;
  return true;
}

etf_status etf_file_write_at(int file, const void *data, size_t size_bytes, uint64_t offset) {
  if (_lseeki64(file, (int64_t)offset, SEEK_SET) < 0)
    return ETF_ERROR_IO;
  for (size_t done = 0; done < size_bytes;) {
    const int written = _write(file, (const uint8_t *)data + done,
                               (unsigned)ETF_MIN(size_bytes - done, MAX_CALL_BYTES));
    if (written <= 0)
      return ETF_ERROR_IO;
    done += (size_t)written;
  }
  return ETF_OK;
}

// Only the stand-in sets a limit, and Windows does not have it.
bool etf_disk_share_take(int file, uint64_t size_bytes) {
  (void)file;
  (void)size_bytes;
  return true;
}

void etf_file_release(etf_file_id id) {
  (void)id;
}
