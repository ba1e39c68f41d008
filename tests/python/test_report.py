"""The report's right answers."""

import csv
import io
import random

import numpy
import pytest

from tests.support.dumps import (
    MS,
    ODD_NAMES,
    ODD_NAMES_IN_JSON,
    block,
    delegate,
    execute,
    kernel,
    load_block,
    odd_names_block,
    span,
    timed_runs,
)
from tests.support.models import model
from tests.support.programs import etfast, etfast_json, notes


def totals(report):
    return {row["name"]: (row["calls"], row["total_us"]) for row in report["rows"]}


def test_nested_spans_are_counted_once(write):
    report = etfast_json(
        "report",
        write(block(kernel("mm.out", 15_000, 55_000, 0, margin=5_000), execute(0, 100_000))),
    )
    assert totals(report) == {"native_call_mm.out": (1, 40)}
    assert report["summary"]["framework_tax_percent"] == 60


def test_every_iteration_of_a_loop_counts(write):
    calls = [
        kernel("mm.out", start * MS, end * MS, 0) for start, end in ((1, 10), (10, 12), (12, 13))
    ]
    dump = write(load_block(), block(*calls, execute(MS, 13 * MS)))
    for by in ("op", "instruction"):
        assert totals(etfast_json("report", dump, "--by", by)) == {
            "native_call_mm.out": (3, 12_000)
        }


@pytest.mark.parametrize("seed", range(4))
def test_delegate_operators_nest_in_any_order_of_events(write, seed):
    events = [
        delegate("conv #1", 1 * MS, 13 * MS),
        delegate("gemm #1", 13 * MS, 21_250_000),
        span("DELEGATE_CALL", MS, 29_100_000, 0),
        *kernel("mm.out", 29_100_000, 89_100_000, 1),
        span("OPERATOR_CALL", 89_100_000, 91 * MS, 2),
        execute(MS, 91 * MS),
    ]
    if seed:
        random.Random(seed).shuffle(events)
    report = etfast_json("report", write(block(events)))
    assert [(row["name"], row["parent"], row["total_us"]) for row in report["rows"]] == [
        ("native_call_mm.out", None, 60_000),
        ("DELEGATE_CALL", None, 28_100),
        ("conv #1", "DELEGATE_CALL", 12_000),
        ("gemm #1", "DELEGATE_CALL", 8_250),
        ("unattributed", "DELEGATE_CALL", 7_850),
        ("OPERATOR_CALL", None, 1_900),
    ]
    assert sum(row["self_us"] for row in report["rows"]) == 90_000
    assert report["summary"]["framework_tax_percent"] == 0


@pytest.mark.parametrize("start", [1000 * MS, 0])
def test_a_foreign_clock_is_listed_apart_and_never_subtracted(write, start):
    events = [
        delegate("conv", 0, 50_000),
        delegate(7, 0, 20_000),
        span("DELEGATE_CALL", start, start + 400_000, 0),
    ]
    report = etfast_json("report", write(block(events, execute(start, start + 400_000))))
    assert totals(report) == {"DELEGATE_CALL": (1, 400)}
    assert {row["name"]: row["foreign_ticks"] for row in report["foreign_clock"]} == {
        "conv": 50_000,
        "7": 20_000,
    }


def test_a_32_bit_wrap_keeps_durations_and_nesting(write):
    top = 2**32
    events = [
        delegate("a", top - 12, top - 2),
        delegate("b", top - 2, 5),
        span("DELEGATE_CALL", top - 16, 16, 0),
        *kernel("add", 16, 20, 1),
    ]
    report = etfast_json("report", write(block(events, execute(top - 16, 24))), "--tick-hz", "1MHz")
    assert totals(report) == {
        "DELEGATE_CALL": (1, 32),
        "a": (1, 10),
        "b": (1, 7),
        "unattributed": (1, 15),
        "native_call_add": (1, 4),
    }
    assert report["summary"]["latency_p50_us"] == 40


def test_a_coarse_clock_keeps_empty_spans_with_their_own_instruction(write):
    dump = write(
        block(
            kernel("a", 5, 5, 0),
            kernel("b", 5, 6, 1),
            kernel("c", 6, 6, 2),
            kernel("c", 6, 6, 2),
            execute(5, 6),
        )
    )
    assert totals(etfast_json("report", dump, "--tick-hz", 1e6)) == {
        "native_call_a": (1, 0),
        "native_call_b": (1, 1),
        "native_call_c": (2, 0),
    }


@pytest.mark.parametrize("count", [1, 2, 5, 101, 1000])
def test_percentiles_are_numpys(write, count):
    latencies = numpy.random.default_rng(count).integers(1, 60, count) * 1000
    summary = etfast_json("report", write(*timed_runs([[("op", int(ns))] for ns in latencies])))[
        "summary"
    ]
    assert [summary[f"latency_p{p}_us"] for p in (50, 90, 99)] == pytest.approx(
        numpy.percentile(latencies, [50, 90, 99]) / 1000
    )
    assert (summary["runs"], summary["first_run_us"]) == (count, latencies[0] / 1000)


def test_selection_sorting_and_labels(write):
    prefill = timed_runs([[("big", 100 * MS)]], "prefill")
    dump = write(
        load_block(),
        *prefill,
        *timed_runs([[("b", 4 * MS), ("a", MS), ("a", n * MS)] for n in (9, 1, 1)], "decode"),
        block(),
    )
    report = etfast_json("report", dump)
    assert [(label["label"], label["runs"]) for label in report["labels"]] == [
        ("prefill", 1),
        ("decode", 3),
    ]
    assert (
        etfast_json("report", dump, "--block", "decode", "--skip", 1)["summary"]["latency_mean_us"]
        == 6000
    )

    def column(key, *options):
        return [row[key] for row in etfast_json("report", dump, *options)["rows"]]

    assert column("operator", "--only-runs", "2-") == ["b", "a"]
    assert column("operator", "--only-runs", "2-", "--sort", "calls", "--top", 1) == ["a"]
    assert column("instruction", "--only-runs", "1", "--by", "instruction", "--sort", "order") == [
        0,
        1,
        2,
    ]
    assert column("run", "--by", "run", "--only-runs", "0,2-3") == [0, 2, 3]
    for flag, value, cause in (
        ("--skip", 4, "--skip 4 leaves no run"),
        ("--block", "nope", "no selected run is named 'nope'"),
        ("--only-runs", 9, "selects no run: there are 4"),
        ("--sort", "size", "not 'size'"),
        ("--top", "-1", "not '-1'"),
        ("--tick-hz", "0", "not '0'"),
    ):
        assert cause in etfast("report", dump, flag, value, status=2).stderr


def test_latency_comes_from_runs_without_detail_and_the_tax_without_the_tracer_is_bounded(write):
    detailed = block(kernel("op", 10_000, 90_000, 0, margin=1000), execute(0, 120_000))
    summary = etfast_json("report", write(*[detailed, block(execute(0, 100_000))] * 5))["summary"]
    assert (summary["runs"], summary["detailed_runs"], summary["latency_p50_us"]) == (10, 5, 100)
    assert summary["framework_tax_percent"] == pytest.approx(100 / 3)
    assert summary["tracer_cost_ns_per_span"] == 10_000
    bounds = [summary[f"framework_tax_estimate_{end}_percent"] for end in ("low", "high")]
    assert bounds == pytest.approx([20, 30])
    assert (summary["latency_includes_tracer"], summary["split_includes_tracer"]) == (False, True)


def test_a_dump_with_detail_in_every_run_says_that_its_figures_include_the_tracer(write):
    dump = write(*[block(kernel("op", 10_000, 90_000, 0), execute(0, 120_000))] * 5)
    summary = etfast_json("report", dump)["summary"]
    assert (summary["latency_includes_tracer"], summary["split_includes_tracer"]) == (True, True)
    assert notes("report", dump, "--tick-hz", "1GHz") == {
        "includes_tracer": "The latency and the framework's share include the tracer's cost."
    }


def test_another_runtimes_spans_get_self_times(write):
    report = etfast_json(
        "report",
        write(
            block(
                span("inner", 2000, 5000), span("outer", 1000, 9000), span("last", 10_000, 11_000)
            )
        ),
    )
    assert totals(report) == {"outer": (1, 5), "inner": (1, 3), "last": (1, 1)}
    assert report["summary"]["latency_p50_us"] == 10


def test_allocations_are_totalled_by_allocator(write):
    events = [
        {"allocation_event": {"allocator_id": who, "allocation_size": size}}
        for who, size in ((1, 64), (1, 128), (2, 32))
    ]
    dump = write(
        block(events, execute(0, 1000), allocators=[{"name": "planned"}, {"name": "temp"}])
    )
    assert etfast_json("report", dump)["allocators"] == [
        {"name": "planned", "count": 2, "total_bytes": 192},
        {"name": "temp", "count": 1, "total_bytes": 32},
    ]


def test_names_stay_text_in_every_format(write):
    dump = write(odd_names_block())
    assert set(ODD_NAMES_IN_JSON) < set(totals(etfast_json("report", dump)))
    table = etfast("report", dump).stdout
    assert "\x1b" not in table
    assert all(
        text in table for text in ("\\x1b[31mred", "bad\\xffbyte", "slash\\nnewline", "畳み込み")
    )
    for command in ("report", "events"):
        rows = list(csv.DictReader(io.StringIO(etfast(command, dump, "--format", "csv").stdout)))
        assert {"'=1+1", ODD_NAMES[0], "\\x1b[31mred"} < {row["name"] for row in rows}
        assert not any(
            cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row.values()
        )


def test_the_table_stays_within_the_terminal(write):
    dump = write(*timed_runs([[("x" * 300, MS), ("y", MS)]]))
    for by in ("op", "instruction", "run"):
        table = etfast("report", dump, "--by", by, env={"COLUMNS": 100}).stdout
        assert max(map(len, table.splitlines())) <= 100


def test_the_model_names_instructions_and_a_wrong_one_is_refused(tmp_path):
    def rows(name):
        etfast("run", model(name), "--runs", 2, "-o", tmp_path / "run.etdp")
        return etfast_json(
            "report",
            tmp_path / "run.etdp",
            "--by",
            "instruction",
            "--sort",
            "order",
            "--pte",
            model(name),
        )["rows"]

    assert rows("cnn_xnnpack")[0]["backend"] == "XnnpackBackend"
    first = rows("cnn")[0]
    assert (first["operator"], first["shapes"]) == (
        "aten::convolution.out",
        "float32[1,3,16,16] float32[8,3,3,3] float32[8] float32[1,8,14,14]",
    )
    for wrong in ("mlp", "cnn_xnnpack"):
        assert (
            "does not match"
            in etfast("report", tmp_path / "run.etdp", "--pte", model(wrong), status=2).stderr
        )
    prim_ops = [
        (row["name"], row["operator"]) for row in rows("branching") if row["kind"] == "operator"
    ]
    assert prim_ops == [("OPERATOR_CALL", "aten::_local_scalar_dense")]
