// A backend that runs XNNPACK's calls, and logs the values within them.
#pragma once

#include <etfast/recorder.h>

namespace etfast::runner {

void register_inner_values_backend();

// Where it stores what it could see of each call. It may be null.
void tell_of_inner_values(etf_recorder *recorder);

} // namespace etfast::runner
