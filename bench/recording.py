"""What recording costs: on the 1,000-add chain, by the span, and by the event."""

import json
import re
import shutil
from functools import partial

from tests.support.models import model
from tests.support.programs import BUILD, DEMO_MODEL, ROOT, etfast_json, run

from .results import WORK, Results, interleaved, native, seconds

CHAIN_ADDS = 1000
CHAIN_SPANS = 2 * CHAIN_ADDS + 1
CHAIN_ROUNDS = 1000
CHAIN_PROCESSES = 9


def added(group: dict, name: str, statistic: str = "p50") -> float:
    return group[name][statistic] - group["none"][statistic]


def chain_figures(measured: dict) -> dict[tuple[str, str, float], float]:
    latency = measured["latency_ns"]
    stock, stock_mean = added(latency, "etdumpgen"), added(latency, "etdumpgen", "mean")
    whole = {
        name: added(latency, name, "mean") * CHAIN_ROUNDS + measured["write_ns"][name]["p50"]
        for name in ("etdumpgen", "etfast")
    }
    untraced = latency["none"]["p50"]
    reported = etfast_json("report", WORK / "etfast_every_2.etdp")["summary"]["latency_p50_us"]
    dump_spans = etfast_json("check", WORK / "etfast.etdp")["events"]
    log_bytes = measured["log_bytes_per_run"]["etfast_kernels"]["p50"]
    kernel_dump = etfast_json("check", WORK / "etfast_kernels.etdp")
    kernel_bytes = measured["dump_bytes"]["etfast_kernels"]["p50"] / kernel_dump["runs"]
    least, most = "at least", "at most"
    return {
        ("Chain, median: times less added latency than ETDumpGen", least, 10): stock
        / added(latency, "etfast"),
        ("The same by the mean, memory growth included", least, 12): stock_mean
        / added(latency, "etfast", "mean"),
        ("The same at --detail kernels, by the median", least, 20): stock
        / added(latency, "etfast_kernels"),
        ("The same with the PAL clock forced, by the median", least, 3): stock
        / added(latency, "etfast_pal"),
        ("The same at --profile-every 8, by the mean", least, 50): stock_mean
        / added(latency, "etfast_every_8", "mean"),
        ("The same for recording plus writing the dump", least, 4): whole["etdumpgen"]
        / whole["etfast"],
        ("Memory held per span, bytes", most, 24): measured["held_bytes_per_run"]["etfast"]["p50"]
        / CHAIN_SPANS,
        ("At --detail kernels: log an operator, bytes", most, 16): round(log_bytes / CHAIN_ADDS),
        ("At --detail kernels: dump an operator, bytes", most, 44): round(
            kernel_bytes / CHAIN_ADDS
        ),
        ("Dump size per span, bytes", most, 48): measured["dump_bytes"]["etfast"]["p50"]
        / dump_spans,
        ("Runs without detail against no tracer, % apart", most, 2): abs(
            100 * latency["etfast_no_detail"]["p50"] / untraced - 100
        ),
        ("Reported latency against no tracer, % apart", most, 2): abs(
            100_000 * reported / untraced - 100
        ),
    }


def chain(results: Results) -> None:
    """What a fresh page costs varies from one process to the next, so there are several."""
    trials = []
    for _ in range(CHAIN_PROCESSES):
        measured = native(BUILD / "bench_models", model("add_chain"), CHAIN_ROUNDS, WORK)
        trials.append((measured["latency_ns"], chain_figures(measured)))
    headline = next(iter(trials[0][1]))
    trials.sort(key=lambda trial: trial[1][headline])
    results.add_spread("The 1,000-add chain: latency in us", trials[len(trials) // 2][0], 1e-3)
    for figure, bound, limit in trials[0][1]:
        values = [figures[figure, bound, limit] for _, figures in trials]
        results.add_median(figure, values, bound, limit)


def unmodified(results: Results) -> None:
    """Two processes cannot interleave, so each is measured against its own untraced runs."""
    command = (BUILD / "bench_unmodified", model("add_chain"), 500)
    modes = {
        "`etfast record`": ((), 8),
        "`etfast record -o`": (("-o", "unmodified.etdp"), 8),
        "`etfast record --detail kernels`": (("--detail", "kernels"), 20),
    }
    ratios = {name: [] for name in modes}
    for _ in range(CHAIN_PROCESSES):
        stock = added(native(*command)["latency_ns"], "etdumpgen")
        for name, (flags, _) in modes.items():
            recorded = native(BUILD / "etfast", "record", *flags, "--", *command)["latency_ns"]
            ratios[name].append(stock / added(recorded, "etdumpgen"))
    for name, values in ratios.items():
        results.add_median(
            f"Under {name}: times less added latency", values, "at least", modes[name][1]
        )


def tracers(results: Results) -> None:
    """A Module a request. The whole command is timed, with what `record` does at its end."""

    def timed(*prefix: object) -> float:
        for path in WORK.iterdir():
            path.unlink()
        return seconds(*prefix, BUILD / "many_tracers", DEMO_MODEL, "in-turn", 1000)

    record = (BUILD / "etfast", "record")
    modes = {"record": record} | {
        f"record {flag}": (*record, flag, "recording") for flag in ("-o", "--log", "--drain")
    }
    contenders = {name: partial(timed, *prefix) for name, prefix in modes.items()}
    medians = interleaved({"ETDumpGen": timed, **contenders}, rounds=9)
    results.add_table(
        "1,000 Modules in turn", [{"": name, "ms": 1000 * value} for name, value in medians.items()]
    )
    for name in modes:
        figure = f"1,000 Modules in turn under `{name}`, against ETDumpGen"
        results.at_most(figure, medians[name] / medians["ETDumpGen"], 1.5)


def instructions(contender: str) -> float:
    """The difference between two lengths leaves out start-up."""
    counts = []
    for spans in (20_000, 220_000):
        log = run(
            "valgrind",
            "--tool=callgrind",
            "--callgrind-out-file=/dev/null",
            BUILD / "bench_spans",
            contender,
            spans,
            cwd=WORK,
        ).stderr
        counts.append(int(re.findall(r"Collected : (\d+)", log)[0]))
    return (counts[1] - counts[0]) / 200_000


def spans(results: Results) -> None:
    isolated = next(
        (
            flags
            for flags in ("-n", "-rn")
            if run("unshare", flags, "true", status=None).returncode == 0
        ),
        None,
    )
    if isolated:
        measured = native(
            "unshare", isolated, ROOT / "bench/with_lttng.sh", BUILD / "bench_spans_all"
        )
    else:
        print("\nunshare -n is not allowed here, so Tracy and LTTng are not run")
        measured = native(BUILD / "bench_spans")
    span, threads = measured["span_ns"], measured["threads_ns"]
    results.add_spread("One span in a tight loop: ns, over batches of 2,000", span)
    for name in {"tracy", "lttng"} - set(span):
        print(f"{name}: absent")
    own = span["c_registered"]["p50"]
    results.at_most(
        "C span, registered name, against two counter reads",
        own / span["two_counter_reads"]["p50"],
        1.1,
    )
    if "tracy" in span:
        results.at_least("C span: times faster than Tracy", span["tracy"]["p50"] / own, 2)
    results.at_most("Span in ring mode against the default", span["c_ring"]["p50"] / own, 1.1)
    results.at_most(
        "Span in a mapped log against the default", span["c_mapped_log"]["p50"] / own, 1.3
    )
    results.at_most(
        "Span with two threads recording against one",
        threads["two_threads"]["p50"] / threads["one_thread"]["p50"],
        1.1,
    )
    if not shutil.which("valgrind"):
        print("instruction counts: absent (valgrind is not installed)")
        return
    counts = {name: instructions(name) for name in span if name not in ("tracy", "lttng")}
    results.add_table(
        "Instructions a span, the loop included (callgrind)",
        [{"": name, "instructions": count} for name, count in counts.items()],
    )
    results.at_most("Instructions a span through the adapter", counts["adapter"], 65)


def events(results: Results) -> None:
    measured = {
        group: {name: one["p50"] for name, one in members.items()}
        for group, members in native(BUILD / "bench_events").items()
    }
    titles = {
        "tensor_64_ns": "64-byte tensor",
        "tensor_1m_ns": "1 MiB tensor",
        "delegate_ns": "Named delegate event",
        "allocation_ns": "Allocation event",
    }
    results.add_table(
        "Other events: median ns",
        [
            {
                "": title,
                "etdumpgen": measured[group]["etdumpgen"],
                "etfast": measured[group]["etfast"],
            }
            for group, title in titles.items()
        ],
    )
    for group, limit in (("tensor_64_ns", 4), ("delegate_ns", 3), ("allocation_ns", 8)):
        results.at_least(
            f"{titles[group]}: times cheaper than ETDumpGen",
            measured[group]["etdumpgen"] / measured[group]["etfast"],
            limit,
        )
    for group, title, limit in (
        ("tensor_1m_ns", "1 MiB tensor", 1.05),
        ("write_ns", "Writing a dump to fresh memory", 3),
    ):
        results.at_most(
            f"{title} against memcpy", measured[group]["etfast"] / measured[group]["memcpy"], limit
        )


def endless(results: Results) -> None:
    rows = []
    for mode, *path in (["ring"], ["drain", WORK / "endless.etdp"]):
        measured = json.loads(run(BUILD / "bench_endless", mode, *path).stdout)
        rows.append(
            {
                "": mode,
                "spans": float(measured["spans"]),
                "RSS at a tenth, MiB": measured["early_kib"] / 1024,
                "RSS at the end, MiB": measured["final_kib"] / 1024,
            }
        )
        results.at_most(
            f"100 million spans, {mode}: RSS at the end against at a tenth",
            measured["final_kib"] / measured["early_kib"],
            1.02,
        )
    results.add_table("100 million spans under a 16 MiB limit", rows)
    results.at_most(
        "Drained spans missing from the files",
        float(measured["spans"] - etfast_json("check", WORK / "endless.etdp")["events"]),
        0,
    )
    for path in WORK.glob("endless.*.etdp"):
        path.unlink()
