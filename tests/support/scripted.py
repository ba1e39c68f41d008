"""Dumps that the C API records on a scripted clock, with what only etfast's footer can hold."""

from .programs import BUILD, ROOT, run

SCRIPTED = """
#include <etfast/etfast.h>
#include <etfast/host.h>
#include <stdio.h>
static uint64_t now;
static uint64_t clock_ns(void) { return now; }
int main(int count, char **words) {
  etf_recorder recorder;
  etf_recorder_open(&recorder, &(etf_host_config){{.clock = clock_ns}, ETF_CLOCK_EXACT});
  etf_set_method(&recorder, "forward");
  etf_add_input_shape(&recorder, (int32_t[]){4}, 1);
  for (long ns, position, tokens; scanf("%ld %ld %ld", &ns, &position, &tokens) == 3;) {
    if (tokens)
      etf_set_tokens(&recorder, position, tokens);
    etf_run_begin(&recorder, "Execute");
    now += ns;
    etf_run_end(&recorder);
  }
  return etf_write_file(&recorder, words[count - 1]);
}
"""


def scripted_dump(path, times, tokens=None):
    """It has a run for each time in nanoseconds, and all runs have the same input shape.

    For a language model, `tokens` has each run's position and its number of tokens.
    """
    program = path.with_name("scripted")
    if not program.exists():
        source = program.with_suffix(".c")
        source.write_text(SCRIPTED)
        run("cc", source, f"-I{ROOT}/include", BUILD / "libetfast.a", "-pthread", "-o", program)
    runs = zip(times, tokens or [(0, 0)] * len(times), strict=True)
    run(program, path, input=" ".join(f"{ns} {at} {count}" for ns, (at, count) in runs))
    return path
