"""The Python module."""

import json
import sys

import duckdb
import pytest

import etfast as module
from tests.support.dumps import (
    ODD_NAMES_IN_JSON,
    block,
    delegate,
    execute,
    kernel,
    load_block,
    odd_names_block,
    timed_runs,
    value,
)
from tests.support.models import model
from tests.support.programs import ROOT, etfast, etfast_json, run


def test_rows_and_reports_equal_the_commands(write):
    allocation = {"allocation_event": {"allocator_id": 1, "allocation_size": 8}}
    events = [
        allocation,
        value(3, val="Null"),
        kernel("mm", 2000, 5000, 3, margin=500),
        value(3, val="Double", double_value={"double_val": 0.1}),
        delegate(7, 0, 2**64 - 1, 4, [1, 255]),
        execute(1000, 9000),
    ]
    dump = write(load_block(), block(*events, allocators=[{"name": "arena"}]), odd_names_block())
    with module.read(dump) as trace:
        table, frame = trace.to_arrow(), trace.to_pandas()
        assert trace.report(by="instruction", sort="name", skip=1) == etfast_json(
            "report", dump, "--by", "instruction", "--sort", "name", "--skip", 1
        )
    expected = [
        json.loads(line) for line in etfast("events", dump, "--format", "jsonl").stdout.splitlines()
    ]
    assert table.to_pylist() == expected
    assert frame.astype(object).where(frame.notna(), None).to_dict("records") == table.to_pylist()
    assert set(ODD_NAMES_IN_JSON) < set(frame["name"])
    assert {"none", "double 0.10000000000000001"} < set(frame["value"])
    assert "01ff" in set(frame["metadata"])
    assert object not in set(frame.dtypes)
    with pytest.raises(module.EtfastError, match="closed"):
        trace.report()


def test_it_imports_nothing_heavy_until_asked(write):
    script = "import sys, etfast; etfast.read(sys.argv[1]).report(); print(*sys.modules)"
    loaded = run(
        sys.executable, "-c", script, write(load_block()), env={"PYTHONPATH": ROOT / "python"}
    ).stdout.split()
    assert not {"torch", "executorch", "numpy", "pandas", "pyarrow"} & set(loaded)


def test_errors_name_the_file_and_the_cause(write, tmp_path):
    with pytest.raises(module.EtfastError, match="missing: cannot open it"):
        module.read(tmp_path / "missing")
    with pytest.raises(module.EtfastError, match="not a whole ETRecord"):
        module.read(write(load_block()), etrecord=tmp_path / "trace.json")
    with pytest.raises(module.EtfastError, match="by is one of"):
        module.read(write(load_block())).report(by="size")


def test_an_etrecord_adds_module_and_source(tmp_path):
    def frame(name, etrecord):
        etfast("run", model(name), "--runs", 2, "-o", tmp_path / "run.etdp")
        return module.read(
            tmp_path / "run.etdp", etrecord=model(etrecord).with_suffix(".etrecord")
        ).to_pandas()

    rows = frame("cnn", "cnn")
    convolutions = rows[rows["name"] == "native_call_convolution.out"]
    assert list(convolutions["module"]) == ["conv1", "conv2"]
    assert set(convolutions["module_type"]) == {"torch.nn.modules.conv.Conv2d"}
    path, _, line = convolutions["source"].iloc[1].rpartition(":")
    assert "self.conv2(x)" in (ROOT / path).read_text().splitlines()[int(line) - 1]
    assert "blocks.0" in set(frame("transformer_xnnpack", "transformer_xnnpack")["module"])
    with pytest.raises(module.EtfastError, match="does not match"):
        frame("transformer", "cnn")


def test_a_fleet_becomes_parquet_that_the_documented_query_reads(
    write, tmp_path, monkeypatch, capsys
):
    paths = [
        write(load_block(), *timed_runs([[("mm", 1000 * n), ("relu", 500)]] * 3), name=f"device{n}")
        for n in (1, 2, 3)
    ]
    (tmp_path / "bad.etdp").write_bytes(paths[0].read_bytes()[:-4])
    steps = []
    result = module.to_parquet(
        [paths[0], tmp_path / "bad.etdp", *paths[1:]],
        tmp_path / "fleet",
        progress=lambda *step: steps.append(step),
    )
    assert (result.written, result.events, list(result.failed)) == (
        3,
        51,
        [str(tmp_path / "bad.etdp")],
    )
    assert "bad.etdp: cut short" in capsys.readouterr().err
    assert steps[-1] == (4, 4)
    monkeypatch.chdir(tmp_path)
    query = (ROOT / "docs/python.md").read_text().partition("```sql")[2].partition("```")[0]
    assert duckdb.sql(query).fetchall() == [
        ("native_call_mm", 3, 2.0),
        ("native_call_relu", 3, 0.5),
    ]
    with pytest.raises(module.EtfastError, match="already holds data"):
        module.to_parquet(paths, tmp_path / "fleet")


def test_a_trace_outlives_its_file_being_written_again(write):
    path = write(*timed_runs([[("op", 1000)]] * 500))
    trace = module.read(path)
    path.write_bytes(b"shorter")
    assert len(trace.to_pandas()) == 1500


def test_summing_self_time_by_name_gives_the_recorded_split(tmp_path):
    etfast("run", model("cnn"), "--runs", 20, "-o", tmp_path / "run")
    trace = module.read(tmp_path / "run")
    sums = trace.to_pandas().groupby("name", observed=True)["self_us"].sum()
    runs = [run for run in trace.report(by="run")["rows"] if run["detailed"]]
    assert len(runs) == 10
    assert sums["Method::execute"] + sums["OPERATOR_CALL"] == pytest.approx(
        sum(run["framework_us"] for run in runs)
    )
