"""The C API on a second runtime: TVM's Relax VM, from its own wheel."""

import sys

from tests.support.inspector import inspect
from tests.support.programs import ROOT, etfast, etfast_json, run


def test_the_example_gives_runs_operators_and_the_executors_overhead(tmp_path):
    command = ("make", "-C", ROOT / "examples/tvm", f"OUT={tmp_path}", f"PYTHON={sys.executable}")
    assert "mlp.etdp: 50 runs" in run(*command).stdout
    dump = tmp_path / "mlp.etdp"
    etfast("check", dump)
    report = etfast_json("report", dump, "--by", "instruction", "--sort", "order")
    names = [row["name"] for row in report["rows"]]
    assert [row["instruction"] for row in report["rows"]] == list(range(len(names)))
    assert sum("matmul" in name for name in names) == 2
    assert "softmax" in names[-1]
    assert {row["calls"] for row in report["rows"]} == {50}
    summary = report["summary"]
    operators_us = sum(row["per_run_us"] for row in report["rows"])
    overhead = 100 - 100 * operators_us / summary["typical_us"]
    assert 0 < summary["framework_tax_percent"] <= overhead + 1e-6
    events = inspect(dump).event_blocks[0].events
    assert [event.name for event in events] == [*names, "Method::execute"]
