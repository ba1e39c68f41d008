// How the loader's hook brings each call of Method::execute by the stand-in.
#ifndef ETF_STAND_IN_EXECUTE_HOOK_H
#define ETF_STAND_IN_EXECUTE_HOOK_H

#include <etfast/types.h>

ETF_BEGIN_DECLS

#define ETF_EXECUTE_SYMBOL "_ZN10executorch7runtime6Method7executeEv"
#define ETF_EXECUTE_HOOK_SYMBOL "etf_stand_in_execute"

// Method::execute, which returns an Error.
typedef uint32_t etf_execute(void *method);

ETF_API uint32_t etf_stand_in_execute(void *method, etf_execute *execute);

// The Method that this thread is executing, if that is known.
void *etf_running_method(void);

ETF_END_DECLS

#endif
