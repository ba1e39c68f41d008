// The folder is listed, so that a missing file hides no later one.
#include "read/listing.h"

#include "os/files.h"

#include <stdlib.h>

typedef struct search {
  etf_listing *found;
  const char *path;
  bool drained;
} search;

static etf_status visit(void *context, const char *name) {
  const search *wanted = context;
  etf_path_numbers numbers;
  if (!etf_path_is_of(wanted->path, name, &numbers) || numbers.is_drained != wanted->drained)
    return ETF_OK;
  return ETF_APPEND(*wanted->found, numbers) ? ETF_OK : ETF_ERROR_MEMORY;
}

static int compare_numbers(const void *left, const void *right) {
  const etf_path_numbers *a = left, *b = right;
  if (a->member != b->member)
    return a->member < b->member ? -1 : 1;
  return (a->file > b->file) - (a->file < b->file);
}

etf_status etf_list_recording(etf_listing *listing, const char *path, bool drained) {
  *listing = (etf_listing){0};
  const etf_status status = etf_list_beside(path, visit, &(search){listing, path, drained});
  ETF_SORT(*listing, compare_numbers);
  return status;
}

char *etf_listed_path(const char *path, etf_path_numbers numbers) {
  char *member = etf_member_path(path, numbers.member);
  if (!member || !numbers.is_drained)
    return member;
  char *file = etf_drain_file_path(member, numbers.file);
  free(member);
  return file;
}
