// A span as two LTTng-UST events. LTTng includes this file several times over.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER etfast_bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng_probes.h"

#if !defined(LTTNG_PROBES_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define LTTNG_PROBES_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(etfast_bench, begin, LTTNG_UST_TP_ARGS(uint32_t, instruction),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint32_t, instruction,
                                                                       instruction)))
LTTNG_UST_TRACEPOINT_EVENT(etfast_bench, end, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())

#endif

#include <lttng/tracepoint-event.h>
