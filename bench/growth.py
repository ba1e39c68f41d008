"""What the log's growth costs the caller."""

import statistics

from tests.support.programs import BUILD

from .results import Results, native, saved_samples_us

PROCESSES = 15
MODES = ("growing", "reserved")


def figures(mode: str) -> dict[str, float]:
    native(BUILD / "bench_growth", mode)
    samples = saved_samples_us()
    start, inside = samples["start"], samples["inside"]
    return {
        "Mean start": start.mean(),
        "Longest start": start.max(),
        "Longest delay inside": inside.max() - statistics.median(inside),
    }


def growth(results: Results) -> None:
    rows: list[dict[str, object]] = []
    rounds = [{mode: figures(mode) for mode in MODES} for _ in range(PROCESSES)]
    for mode in MODES:
        trials = [one[mode] for one in rounds]
        medians = {key: statistics.median(one[key] for one in trials) for key in trials[0]}
        rows.append({"Log": mode, **medians})
    results.add_table("Growth over 1,000 runs, in us", rows)
