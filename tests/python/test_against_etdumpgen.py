"""The same content as ExecuTorch's own ETDumpGen, by flatc and by the Inspector."""

import numpy
import pytest
import torch

from tests.models.export import build
from tests.support.inspector import inspect, rows_without_times
from tests.support.models import model
from tests.support.programs import BUILD, decode, etfast, etfast_json, run

MODELS = ["cnn", "cnn_xnnpack", "transformer", "transformer_xnnpack"]


def record(path, name, *options):
    etfast("run", model(name), "--runs", 3, "--warmup", 0, "-o", path, *options)
    return path


def without_times(dump):
    for block in dump["run_data"]:
        for event in block["events"]:
            for field in ("start_time", "end_time"):
                event.get("profile_event", {}).pop(field, None)
    return dump


@pytest.mark.parametrize("name", MODELS)
def test_real_models_give_the_same_dump_and_inspector_rows(name, tmp_path):
    stock = record(tmp_path / "stock.etdp", name, "--tracer", "etdumpgen")
    ours = record(tmp_path / "ours.etdp", name, "--profile-every", 1)
    expected, found = map(without_times, decode(stock, ours))
    assert len(found["run_data"]) == 4
    assert found == expected
    assert rows_without_times(ours) == rows_without_times(stock)
    etrecord = str(model(name).with_suffix(".etrecord"))
    rows = rows_without_times(ours, etrecord=etrecord)
    assert rows == rows_without_times(stock, etrecord=etrecord)
    assert any("aten." in row["op_types"] for row in rows)


def test_random_calls_give_equal_dumps_buffers_and_results(tmp_path):
    seeds = range(200)
    run(BUILD / "replay", len(seeds), tmp_path)
    stock, ours = (
        decode(*(tmp_path / f"{seed}_{side}.etdp" for seed in seeds))
        for side in ("stock", "etfast")
    )
    for seed in seeds:
        assert ours[seed] == stock[seed], seed
        for suffix in ("bin", "txt"):
            assert (tmp_path / f"{seed}_etfast.{suffix}").read_bytes() == (
                tmp_path / f"{seed}_stock.{suffix}"
            ).read_bytes(), seed
    assert sum(len(block.get("events", ())) for dump in ours for block in dump["run_data"]) > 5000


def test_converting_keeps_every_field_of_every_event(tmp_path):
    run(BUILD / "replay", 40, tmp_path)
    # ETDumpGen leaves an earlier dump behind the new one in a static buffer, which these seeds use.
    sources = [tmp_path / f"{seed}_stock.etdp" for seed in range(40) if seed % 3]
    etfast("convert", *sources, "-o", tmp_path / "joined.etdp")
    expected = [block for dump in decode(*sources) for block in dump["run_data"]]
    assert decode(tmp_path / "joined.etdp")[0]["run_data"] == expected


@pytest.mark.parametrize("name", ["cnn_xnnpack", "transformer_xnnpack"])
def test_xnnpack_events_lie_inside_their_call(name, tmp_path):
    (dump,) = decode(record(tmp_path / "run.etdp", name, "--profile-every", 1, "--runs", 300))
    checked = 0
    for block in dump["run_data"]:
        events = [event["profile_event"] for event in block["events"]]
        calls = {
            event["instruction_id"]: event
            for event in events
            if event.get("name") == "DELEGATE_CALL"
        }
        for event in (event for event in events if "delegate_debug_id_str" in event):
            call = calls[event["instruction_id"]]
            assert (
                call["start_time"] <= event["start_time"] <= event["end_time"] <= call["end_time"]
            )
            checked += 1
    assert checked > 1000


@pytest.mark.parametrize("name", ["cnn", "transformer_xnnpack"])
@pytest.mark.parametrize("tracer", ["etfast", "etdumpgen"])
def test_per_instruction_statistics_equal_the_inspectors(name, tracer, tmp_path):
    dump = record(
        tmp_path / "run.etdp", name, "--tracer", tracer, "--profile-every", 1, "--runs", 17
    )
    rows = {
        (row["instruction"], row["name"]): row
        for row in etfast_json("report", dump, "--by", "instruction")["rows"]
    }
    compared = 0
    for event in inspect(dump).event_blocks[1].events:
        if event.name in ("OPERATOR_CALL", "Method::execute"):
            continue
        row, data = rows[event._instruction_id, event.name], event.perf_data
        found = [row[f"{key}_us"] / 1000 for key in ("p10", "p50", "p90", "mean", "min", "max")]
        assert found == pytest.approx(
            [data.p10, data.p50, data.p90, data.avg, data.min, data.max], abs=1e-9
        )
        compared += 1
    assert compared >= 7


@pytest.mark.parametrize(("name", "tolerance"), [("mlp", 1e-6), ("mlp_fp16", 3e-3)])
def test_the_inspector_reads_tensors_equal_to_eager_pytorchs(name, tolerance, tmp_path):
    module, example = build(name)
    numpy.save(tmp_path / "x.npy", example.numpy())
    buffer = tmp_path / "run.bin"
    dump = record(
        tmp_path / "run.etdp", name, "--runs", 1, "--input", tmp_path / "x.npy", "--tensors", buffer
    )
    block = inspect(dump, debug_buffer_path=str(buffer)).event_blocks[1]
    found = {event.name: event.debug_data[0] for event in block.events if event.debug_data}
    found["output"] = block.run_output[0]
    with torch.no_grad():
        gate = torch.sigmoid(module.first(example))
        expected = {
            "native_call_sigmoid.out": gate,
            "native_call_sqrt.out": torch.sqrt(gate + 1),
            "output": module(example),
        }
    for key, eager in expected.items():
        torch.testing.assert_close(found[key], eager, atol=tolerance, rtol=0)


def test_a_sampled_dump_loads_in_the_inspector(tmp_path):
    blocks = inspect(record(tmp_path / "run.etdp", "cnn", "--runs", 6)).event_blocks
    assert [len(block.events[-1].perf_data.raw) for block in blocks] == [1, 3, 3]
    assert [event.name for event in blocks[2].events] == ["Method::execute"]
