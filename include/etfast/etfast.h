// Everything for recording and writing a trace. Reading one is in <etfast/reader.h>.
#ifndef ETFAST_ETFAST_H
#define ETFAST_ETFAST_H

#include <etfast/control.h>
#include <etfast/instrument.h>
#include <etfast/recorder.h>
#include <etfast/sink.h>
#include <etfast/values.h>
#include <etfast/writer.h>

#if ETF_HAS_OS
#include <etfast/host.h>
#endif

#endif
