"""The commands and the Python module, on large dumps."""

import os
import shutil
import sys
import time

import numpy

from tests.support import dumps
from tests.support.models import model
from tests.support.programs import BUILD, FLATC, ROOT, SCHEMA, etfast, run

from .results import WORK, Results, interleaved, peak_bytes, seconds

ETFAST = BUILD / "etfast"
LARGE = WORK / "large.etdp"


def timed_in_python(setup: str, statement: str) -> float:
    """In a fresh process, imports left out."""
    script = f"from time import time; {setup}; start = time(); {statement}; print(time() - start)"
    return float(
        run(sys.executable, "-c", script, env={"PYTHONPATH": ROOT / "python"}).stdout.split()[-1]
    )


def page_seconds() -> float | None:
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        return None
    etfast("html", LARGE, "-o", WORK / "large.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto((WORK / "large.html").as_uri())
        page.wait_for_selector("#operators tbody tr")
        return time.perf_counter() - start


def commands(results: Results) -> None:
    etfast("run", model("add_chain"), "--tracer", "etdumpgen", "--runs", 300, "-o", LARGE)
    medians = interleaved(
        {
            "etfast report": lambda: seconds(ETFAST, "report", LARGE),
            "etfast trace": lambda: seconds(ETFAST, "trace", LARGE, "-o", "trace.json"),
            "to_pandas()": lambda: timed_in_python(
                "import etfast, pandas", f"etfast.read('{LARGE}').to_pandas()"
            ),
            "flatc --json": lambda: seconds(
                FLATC, "--json", "--size-prefixed", SCHEMA, "--", LARGE
            ),
        },
        rounds=7,
    )
    medians["Inspector"] = timed_in_python(
        "from executorch.devtools import Inspector", f"Inspector(etdump_path='{LARGE}')"
    )
    if opening := page_seconds():
        medians["opening the HTML page"] = opening
        results.at_most("Opening the HTML page, seconds", opening, 2)
    results.add_table(
        "600,000 events from ETDumpGen",
        [{"": name, "ms": 1000 * value} for name, value in medians.items()],
    )
    for ours, theirs, limit in (
        ("etfast report", "flatc --json", 10),
        ("etfast report", "Inspector", 200),
        ("etfast trace", "flatc --json", 2),
        ("to_pandas()", "Inspector", 50),
    ):
        results.at_least(
            f"`{ours}`: times faster than {theirs}", medians[theirs] / medians[ours], limit
        )
    results.at_most(
        "`etfast report`: peak memory against the file's size",
        peak_bytes(ETFAST, "report", LARGE) / LARGE.stat().st_size,
        2,
    )


def scaling(results: Results) -> None:
    """Every run has another sequence of operators."""
    paths = {runs: WORK / f"varied{runs}.etdp" for runs in (300, 3000)}
    for runs, path in paths.items():
        run(BUILD / "bench_endless", "dump", path, runs, "vary")
    command = (ETFAST, "report", "--by", "instruction")
    times = interleaved(
        {runs: lambda path=path: seconds(*command, path) for runs, path in paths.items()}, 5
    )
    results.at_most("Report time on 6 million events against 600,000", times[3000] / times[300], 12)
    results.at_most(
        "Report memory on 6 million events against 600,000",
        peak_bytes(*command, paths[3000]) / peak_bytes(*command, paths[300]),
        12,
    )


def nan_search(results: Results) -> None:
    """Both read the file from the page cache, and find nothing."""
    part, parts, buffer = (
        numpy.random.default_rng(0).random(1 << 22, "float32"),
        64,
        WORK / "tensors.bin",
    )
    with buffer.open("wb") as file:
        for _ in range(parts):
            file.write(part.data)
        os.fsync(file.fileno())
    dump = dumps.write(
        WORK / "tensors.etdp",
        [
            dumps.block(
                [dumps.tensor(i, "FLOAT", [part.size], [1], i * part.nbytes) for i in range(parts)],
                dumps.execute(0, 1),
            )
        ],
    )
    loaded = numpy.fromfile(buffer, "float32")

    def with_numpy(get_array) -> float:
        start = time.perf_counter()
        assert not numpy.isnan(get_array()).any()
        return time.perf_counter() - start

    medians = interleaved(
        {
            "etfast tensors --first-nan": lambda: seconds(
                ETFAST, "tensors", dump, "--buffer", buffer, "--first-nan"
            ),
            "numpy on the mapped file": lambda: with_numpy(
                lambda: numpy.memmap(buffer, "float32", "r")
            ),
            "numpy on an array in memory": lambda: with_numpy(lambda: loaded),
        },
        rounds=9,
    )
    results.add_table(
        "Searching 1 GiB of float32 for a NaN",
        [{"": name, "ms": 1000 * value} for name, value in medians.items()],
    )
    results.at_least(
        "NaN search: times faster than numpy on an array in memory",
        medians["numpy on an array in memory"] / medians["etfast tensors --first-nan"],
        1,
    )
    buffer.unlink()


def fleet(results: Results) -> None:
    run(BUILD / "bench_endless", "dump", WORK / "device.etdp", 10)
    script = (
        f"import sys; sys.path.insert(0, '{ROOT}/python'); import etfast; "
        "etfast.to_parquet(['device.etdp'] * int(sys.argv[1]), 'fleet' + sys.argv[1])"
    )
    few, many = (peak_bytes(sys.executable, "-c", script, count) for count in (50, 1000))
    results.at_most("Parquet: peak memory for 1,000 dumps against 50", many / few, 1.1)
