// NumPy's .npy files.
#ifndef ETF_READ_NPY_H
#define ETF_READ_NPY_H

#include "base/error.h"

typedef struct etf_npy {
  char type[4]; // Such as "<f4".
  bool fortran_order;
  uint32_t rank;
  int64_t sizes[ETF_MAX_RANK];
  etf_text data;
} etf_npy;

// ETF_SKIPPED if the bytes are no .npy file. The message does not name the file.
etf_status etf_npy_parse(etf_npy *npy, etf_text file, etf_error *error);

// NumPy's name for the dtype's stored form; or null if it has none.
const char *etf_npy_type(int32_t dtype);

#endif
