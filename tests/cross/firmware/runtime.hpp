// A method's run, as a tracer sees it.
#pragma once

#include <executorch/runtime/core/event_tracer.h>

using Tracer = executorch::runtime::EventTracer;

// A null name stands for a prim op, whose call holds no kernel's span. The tracer may be null.
void execute(Tracer *tracer, uint32_t count, const char *(*kernel_name)(uint32_t));
