"""What a report says first must be true, and what people share must name no folder."""

import subprocess
import sys
import zipfile

import pytest
import torch
from torch import nn
from torch._higher_order_ops.map import map as map_rows

import etfast as package
from tests.support.dumps import MS, timed_runs
from tests.support.exports import Net, convolutions, graph, save, with_record
from tests.support.models import model, with_layers
from tests.support.programs import DEMO_MODEL, ETFAST, ROOT, etfast, etfast_json, notes, run


@pytest.fixture(scope="module")
def busy_parent(tmp_path_factory):
    """The module `0` does far more itself than its child does."""

    def forward(net, x):
        table = nn.functional.interpolate(net.table * 0.5, size=(8, 8), mode="bicubic")
        return net.project(x) + table.flatten(2).transpose(1, 2)

    parent = Net(forward, table=torch.randn(1, 32, 9, 9), project=nn.Linear(8, 32))
    network = graph(nn.Sequential(parent, nn.Linear(32, 32)), torch.rand(1, 64, 8))
    return save(tmp_path_factory.mktemp("parent") / "parent.pte", network, record=True)


def test_the_slowest_layer_has_the_most_time_of_its_own(busy_parent):
    pte, _, record = with_record(busy_parent)
    trace = package.profile(pte, etrecord=record, runs=10)
    assert trace.layers()[0]["module"] == trace.report()["summary"]["slowest_layer"] == "0"
    assert "slowest layer  0: " in etfast("run", *with_record(pte), "--runs", 4).stdout


def test_the_default_tree_reaches_the_convolutions(tmp_path):
    blocks = (nn.Sequential(nn.Sequential(convolutions(8, 8))) for _ in range(14))
    network = graph(nn.Sequential(*blocks), torch.rand(1, 8, 32, 32))
    text = etfast("run", *with_record(save(tmp_path / "deep.pte", network, record=True))).stdout
    assert text.count("Conv2d") >= 3


def test_top_limits_inner_rows_and_work_is_of_a_run(tmp_path):
    etfast("run", model("resnet_xnnpack"), "--runs", 4, "-o", tmp_path / "run")
    report = ("report", tmp_path / "run", *with_layers("resnet_xnnpack"))
    rows = etfast_json(*report, "--by", "instruction", "--top", 3)["rows"]
    assert sum(row["kind"] == "inner" for row in rows) == 3
    row = next(row for row in etfast_json(*report)["rows"] if row["calls_per_run"] > 2)
    assert row["flops_per_run"] == pytest.approx(row["flops"] * row["calls_per_run"])
    assert "flops/run" in etfast(*report, "--work").stdout


@pytest.mark.parametrize("command", ["run", "record"])
def test_runs_that_share_their_core_are_called_preempted(command, tmp_path):
    parts = {"layers": convolutions(3, 32, 32), "image": torch.rand(1, 3, 64, 64)}
    network = Net(lambda net, ids: net.layers(net.image + ids.sum()), **parts)
    slow = graph(network, torch.arange(4))
    pte, on_one_core = save(tmp_path / "slow.pte", slow, xnnpack=False), ("taskset", "-c", "0")
    words = {
        "run": ("run", pte, "--runs", 4, "--threads", 2, "--warmup", 0),
        "record": ("record", "-o", tmp_path / "run", ROOT / "build/untraced_program", pte, 4),
    }
    words["run"] += ("-o", tmp_path / "run")
    with subprocess.Popen([*on_one_core, sys.executable, "-c", "while True: pass"]) as rival:
        try:
            run(*on_one_core, ETFAST, *words[command])
        finally:
            rival.kill()
    found = notes("report", tmp_path / "run")
    assert "preempted" in found
    assert command == "record" or "2 threads and 1 core" in found["too_many_threads"]


def test_one_thread_is_not_too_many():
    assert "too_many_threads" not in notes("run", DEMO_MODEL, "--threads", 1, "--runs", 2)


@pytest.mark.parametrize(("empty", "is_coarse"), [(1, False), (2, True)])
def test_a_clock_is_coarse_if_over_a_tenth_of_the_spans_take_no_tick(empty, is_coarse, write):
    dump = write(*timed_runs([[("add.out", 0)] * empty + [("mm.out", MS)] * (10 - empty)] * 3))
    assert ("coarse_clock" in notes("report", dump)) == is_coarse


def test_a_rate_that_is_only_assumed_gets_a_note(write):
    dump = write(*timed_runs([[("add.out", MS)]]))
    assert "assumed_rate" in notes("report", dump)
    assert "assumed_rate" not in notes("report", dump, "--tick-hz", "1GHz")


def test_nothing_that_people_share_names_a_folder(busy_parent, tmp_path):
    pte, _, record = with_record(busy_parent)
    etfast("run", pte, "--runs", 2, "-o", tmp_path / "run")
    files = (tmp_path / "run", "--pte", pte, "--etrecord", record)
    for words in (
        ("html", *files),
        ("trace", *files),
        ("events", *files),
        ("report", *files, "--by", "source", "--format", "markdown"),
        ("report", *files, "--by", "instruction", "--format", "json"),
        ("memory", pte, "--etrecord", record, "--format", "json"),
        ("kernels", pte, "--format", "yaml"),
    ):
        text = etfast(*words).stdout
        assert not [folder for folder in (ROOT, pte.parent, tmp_path) if str(folder) in text]
    sources = {row["source"] for row in etfast_json("report", *files, "--by", "source")["rows"]}
    assert any(one.startswith("tests/") for one in filter(None, sources))


def with_inserted_copy():
    network = Net(lambda net, x: net.conv(x).sigmoid().mean((2, 3)), conv=nn.Conv2d(4, 6, 3))
    return graph(network, torch.rand(2, 4, 9, 9).to(memory_format=torch.channels_last))


def with_loop():
    def forward(net, x):
        return net.last(map_rows(lambda row: row.sin() + row, x))

    return graph(Net(forward, last=nn.Tanh()), torch.rand(5, 64))


@pytest.mark.parametrize(("export", "layer"), [(with_inserted_copy, "conv"), (with_loop, "last")])
def test_a_models_own_etrecord_is_accepted(export, layer, tmp_path):
    with torch.no_grad():
        pte = save(tmp_path / "own.pte", export(), record=True, xnnpack=layer == "conv")
    assert layer in [row["module"] for row in etfast_json("run", *with_record(pte))["rows"]]
    etfast("memory", *with_record(pte))


def test_run_reports_by_operator_if_it_must_refuse_the_etrecord(tmp_path):
    other = model("mlp").with_suffix(".etrecord")
    report = etfast_json("run", model("cnn"), "--etrecord", other, "-o", tmp_path / "run")
    assert "refused_etrecord" in [note["id"] for note in report["notes"]]
    assert report["rows"][0]["kind"] == "kernel"
    assert etfast_json("report", tmp_path / "run")["summary"]["runs"] == 50
    with pytest.warns(UserWarning, match="no layers"):
        assert package.profile(model("cnn"), etrecord=other).report()["rows"]


def test_an_etrecord_that_unpacks_to_far_more_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("debug_handle_map", b"[" + b"[]," * (1 << 22) + b"[]]")
    refusal = etfast("memory", DEMO_MODEL, "--etrecord", tmp_path / "bomb", status=2).stderr
    assert "unpacks to over 150 times" in refusal
