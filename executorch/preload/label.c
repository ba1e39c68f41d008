// It lives here because a program may set it before it has loaded ExecuTorch, and the stand-in.
#include "preload/preload.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct kept_label {
  struct kept_label *next;
  char text[];
} kept_label;

// Another thread may be reading any of them, so each is kept for good, once.
static _Atomic(kept_label *) kept_labels;
static _Atomic(const char *) current;

etf_status etf_preload_set_label(const char *text) {
  if (!text)
    text = getenv("ETFAST_LABEL");
  if (!text)
    text = "";
  kept_label *first = kept_labels, *kept = first;
  while (kept && strcmp(kept->text, text) != 0)
    kept = kept->next;
  if (!kept) {
    if (!(kept = malloc(sizeof *kept + strlen(text) + 1)))
      return ETF_ERROR_MEMORY;
    memcpy(kept->text, text, strlen(text) + 1);
    do
      kept->next = first;
    while (!atomic_compare_exchange_weak(&kept_labels, &first, kept));
  }
  current = kept->text;
  return ETF_OK;
}

const char *etf_preload_label(void) {
  return current;
}
