// Compares a library's headers with those at build time.
#include "layout/layout.h"

#include "base/error.h"
#include "layout/package.h"

static bool is_built_library(const char *path) {
  const uint64_t hash = etf_fingerprint_file(path);
  for (const uint64_t *built = etf_built_libraries; *built; built++)
    if (*built == hash)
      return true;
  return false;
}

etf_status etf_layout_check(const char *library_path, unsigned user, etf_error *error) {
  if (!etf_fingerprint_interface(library_path, &etf_interfaces[0])) {
    if (is_built_library(library_path))
      return ETF_OK;
    return ETF_FAIL(error, ETF_ERROR_UNSUPPORTED,
                    "%s may have another class layout than ExecuTorch " ETF_EXECUTORCH_VERSION
                    ", which etfast was built for, and there are no headers in ../include to tell "
                    "by. In a source build, link etfast::etdump instead",
                    library_path);
  }
  for (size_t i = 0; i < etf_interface_count; i++) {
    const etf_interface *interface = &etf_interfaces[i];
    if (!(interface->users & user) ||
        etf_fingerprint_interface(library_path, interface) == etf_built_interfaces[i])
      continue;
    char version[ETF_PACKAGE_VERSION_BYTES], folder[sizeof error->message];
    etf_package_version(library_path, version);
    etf_package_folder(library_path, folder, sizeof folder);
    return ETF_FAIL(error, ETF_ERROR_UNSUPPORTED,
                    "ExecuTorch %s%shas another class layout in %s than " ETF_EXECUTORCH_VERSION
                    ", which etfast was built for. To rebuild etfast for it, run this in a clone: "
                    "ETFAST_EXECUTORCH_DIR='%s' " ETF_REBUILD_COMMAND,
                    version, *version ? " " : "", interface->header, folder);
  }
  return ETF_OK;
}
