#!/bin/sh
# run.sh BUILD SECONDS: fuzzes each reader for that long, two at a time.
set -eu
root=$(pwd)
cd "$1"
mkdir -p corpus/dump corpus/log corpus/text corpus/pte corpus/compare corpus/match corpus/layers corpus/blob
# The tests save the seeds. They all run, since Clang's sanitizers see faults that GCC's miss.
ETFAST_TEST_SEEDS="$PWD/corpus" ./c_tests
base64 corpus/dump/seed > corpus/text/wrapped
(echo 'boot ok'; echo "echo \"$(base64 -w0 corpus/dump/seed)\" | base64 -d") > corpus/text/console
(echo 'boot ok'; base64 corpus/dump/seed | sed 's/^/[12:00:01] /') > corpus/text/stamped
cp "$root/examples/tiny_transformer.pte" corpus/pte/
cp "$root/tests/fuzz/layers.seed" corpus/layers/
printf '%s\n' dump log text pte compare match layers blob | xargs -P 2 -I {} sh -c \
  './fuzz_{} corpus/{} -max_total_time=$0 -timeout=20 2> {}.txt && echo "{}: $(tail -n 1 {}.txt)" || { tail -n 60 {}.txt; exit 1; }' "$2"
