#!/bin/sh
# Runs a command under an LTTng session that records into memory, if LTTng is installed.
set -eu
command -v lttng-sessiond >/dev/null || exec "$@"
export LTTNG_HOME="$PWD"
lttng-sessiond --no-kernel --quiet &
trap 'kill $!; wait' EXIT
for _ in $(seq 50); do lttng --no-sessiond list >/dev/null 2>&1 && break; sleep 0.1; done
{
  lttng --no-sessiond create etfast-bench --snapshot
  lttng --no-sessiond enable-event --userspace 'etfast_bench:*'
  lttng --no-sessiond start
} >&2
"$@"
lttng --no-sessiond destroy etfast-bench >&2
