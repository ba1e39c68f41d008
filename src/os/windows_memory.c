// Mapping memory on Windows. A mapping cannot grow, so a larger one takes its place.
#include "os/memory.h"

#include <errno.h>
#include <io.h>
#include <windows.h>

enum { PAGE_BYTES = 4096, VIEW_ALIGNMENT_BYTES = 64 << 10 };

uint64_t etf_pages_limit_bytes(void) {
  return UINT64_MAX;
}

uint8_t *etf_pages_map(size_t size_bytes) {
  return VirtualAlloc(NULL, size_bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

uint8_t *etf_pages_grow(uint8_t *memory, size_t size_bytes, size_t new_size_bytes) {
  uint8_t *larger = etf_pages_map(new_size_bytes);
  if (larger) {
    memcpy(larger, memory, size_bytes);
    etf_pages_unmap(memory, size_bytes);
  }
  return larger;
}

void etf_pages_touch(uint8_t *memory, size_t size_bytes) {
  for (volatile uint8_t *byte = memory; byte < memory + size_bytes; byte += PAGE_BYTES)
    *byte = *byte;
}

// Only the child of a fork needs it, and there is none.
void etf_pages_replace(uint8_t *memory, size_t size_bytes) {
  memset(memory, 0, size_bytes);
}

// To unlock pages that are not locked takes them out of the working set.
void etf_pages_evict(uint8_t *memory, size_t size_bytes) {
  VirtualUnlock(memory, size_bytes);
}

// A writable view makes the file as long as it needs.
static uint8_t *map_view(int file, bool is_shared, uint64_t offset, size_t size_bytes) {
  const uint64_t end = offset + size_bytes, begin = offset - offset % VIEW_ALIGNMENT_BYTES;
  HANDLE mapping = CreateFileMappingA((HANDLE)_get_osfhandle(file), NULL,
                                      is_shared ? PAGE_READWRITE : PAGE_WRITECOPY,
                                      (DWORD)(end >> 32), (DWORD)end, NULL);
  uint8_t *view = mapping ? MapViewOfFile(mapping, is_shared ? FILE_MAP_WRITE : FILE_MAP_COPY,
                                          (DWORD)(begin >> 32), (DWORD)begin, (size_t)(end - begin))
                          : NULL;
  if (!view)
    errno = GetLastError() == ERROR_DISK_FULL ? ENOSPC : ENOMEM;
  if (mapping)
    CloseHandle(mapping);
  return view ? view + (offset - begin) : NULL;
}

uint8_t *etf_pages_map_copy(int file, size_t size_bytes, size_t changeable_bytes) {
  (void)changeable_bytes;
  return map_view(file, false, 0, size_bytes);
}

void etf_pages_unmap(uint8_t *memory, size_t size_bytes) {
  (void)size_bytes;
  MEMORY_BASIC_INFORMATION region;
  if (!VirtualQuery(memory, &region, sizeof region))
    return;
  if (region.Type == MEM_PRIVATE)
    VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
  else
    UnmapViewOfFile(region.AllocationBase);
}

etf_status etf_pages_map_file(etf_mapped_file *file, bool creates, size_t size_bytes,
                              uint8_t **memory) {
  const int descriptor =
      creates ? etf_file_create(file->path, &file->id) : etf_file_reopen(file->path, file->id);
  if (descriptor < 0)
    return errno == EEXIST ? ETF_ERROR_EXISTS : ETF_ERROR_IO;
  uint8_t *view = map_view(descriptor, true, file->offset, size_bytes);
  etf_file_close(descriptor);
  if (view)
    *memory = view;
  else if (creates)
    etf_file_remove(file->path);
  return view ? ETF_OK : ETF_ERROR_IO;
}

uint8_t *etf_pages_grow_file(const etf_mapped_file *file, uint8_t *memory, size_t size_bytes,
                             size_t new_size_bytes) {
  uint8_t *larger = NULL;
  etf_mapped_file same = *file;
  if (etf_pages_map_file(&same, false, new_size_bytes, &larger) == ETF_OK)
    etf_pages_unmap(memory, size_bytes);
  return larger;
}
