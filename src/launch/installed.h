// The files that are installed with this program.
#ifndef ETF_LAUNCH_INSTALLED_H
#define ETF_LAUNCH_INSTALLED_H

// Its path, or null if it is missing. free() releases it.
char *etf_installed_file(const char *name);

#define ETF_INSTALL_ADVICE "pip install executorch==" ETF_EXECUTORCH_NEWEST

#endif
