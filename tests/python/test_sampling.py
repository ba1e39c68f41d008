"""Which runs get operator detail, and that the others have no tracer, on the real runtime."""

import sys

import pytest
import torch
from executorch.exir import to_edge

from tests.support.models import model
from tests.support.programs import BUILD, DEMO_MODEL, ETFAST, etfast, etfast_json, run
from tests.support.scripts import RUNTIME


@pytest.mark.parametrize(("warmup", "every"), [(3, 2), (4, 2), (3, 8), (4, 8)])
def test_a_branch_that_every_second_call_takes_keeps_its_share(warmup, every, tmp_path):
    options = ("--warmup", warmup, "--profile-every", every, "--runs", 64)
    etfast("run", model("key_frames"), *options, "-o", tmp_path / "rec")
    report = etfast_json("report", tmp_path / "rec")
    assert report["summary"]["detailed_runs"] == 64 // every
    (tanh,) = (row for row in report["rows"] if row["operator"] == "tanh.out")
    assert tanh["calls_per_run"] == 1
    assert tanh["per_run_us"] > 0


@pytest.mark.parametrize("every", [2, 3, 8])
def test_run_takes_a_delegates_latency_from_runs_with_no_tracer(every, tmp_path):
    options = ("--runs", 96, "--profile-every", every, "-o", tmp_path / "rec")
    text = etfast("run", model("narrow_xnnpack"), *options, "--verbose").stdout
    assert ("(runs with no tracer)" in text, "first after warm-up" in text) == (True, True)
    summary = etfast_json("report", tmp_path / "rec")["summary"]
    assert (summary["runs"], summary["detailed_runs"]) == (96, 96 // every)
    assert (summary["latency_untraced"], summary["latency_estimate_us"]) == (True, None)


def test_diff_never_sets_runs_with_no_tracer_against_traced_ones(tmp_path):
    ways = {"plain": (), "ring": ("--keep-last", 40), "stock": ("--tracer", "etdumpgen")}
    for name, options in ways.items():
        etfast("run", model("narrow_xnnpack"), *options, "-o", tmp_path / name)
    for other, of_detail in (("plain", False), ("ring", False), ("stock", True)):
        (change,) = etfast_json("diff", tmp_path / other, tmp_path / "plain")["labels"]
        assert change["of_detailed_runs"] == of_detail


@pytest.fixture(scope="module")
def spied(tmp_path_factory):
    """A model whose one operator is that of tests/cpp/spy.cpp."""
    library = torch.library.Library("spy", "DEF")
    library.define("look(Tensor x) -> Tensor")
    library.define("look.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)")
    library.impl("look", torch.clone, "CompositeExplicitAutograd")

    class Spied(torch.nn.Module):
        def forward(self, x):
            return torch.ops.spy.look(x)

    path = tmp_path_factory.mktemp("spied") / "spied.pte"
    path.write_bytes(to_edge(torch.export.export(Spied(), (torch.ones(4),))).to_executorch().buffer)
    return path


def tracers_seen(*command):
    """For each call of the spying kernel, whether the runtime had a tracer."""
    return [word == "traced" for word in run(*command).stderr.split() if word.endswith("traced")]


def detailed_runs(dump):
    return [row["detailed"] for row in etfast_json("report", dump, "--by", "run")["rows"]]


def test_under_run_the_runtime_has_a_tracer_only_in_runs_with_detail(spied, tmp_path):
    spy = ("--load-library", BUILD / "libspy.so", "--warmup", 0)
    seen = tracers_seen(ETFAST, "run", spied, *spy, "--runs", 20, "-o", tmp_path / "rec")
    assert seen == detailed_runs(tmp_path / "rec")
    assert sum(seen) == 10


def test_under_diff_too(spied):
    spy = ("--load-library", BUILD / "libspy.so", "--warmup", 0, "--runs", 9, "--seconds", 0.001)
    words = etfast("diff", spied, spied, *spy, status=None).stderr.split()
    assert words.count("traced") > 0
    assert words.count("untraced") == 9 * 2 * 2, "nine runs of two models, in two processes"


SPIED = f"""{RUNTIME}
import ctypes
ctypes.CDLL(sys.argv[2])
module = lib._load_for_executorch(sys.argv[1], **eval(sys.argv[3]))
for _ in range(12):
    module.forward([torch.ones(4)])
"""


@pytest.mark.parametrize(
    ("options", "detaches"),
    [
        ({}, True),
        ({"enable_etdump": True}, True),
        ({"enable_etdump": True, "debug_buffer_size": 9999}, False),
    ],
)
def test_under_record_too_unless_the_program_logs_values(options, detaches, spied, tmp_path):
    command = (sys.executable, "-c", SPIED, spied, BUILD / "libspy.so", options)
    seen = tracers_seen(ETFAST, "record", "--profile-every", 3, "-o", tmp_path / "rec", *command)
    detailed = detailed_runs(tmp_path / "rec")
    assert sum(detailed) == 4
    assert seen == (detailed if detaches else [True] * 12)


OUTPUTS = f"""{RUNTIME}
module = lib._load_for_executorch(sys.argv[1])
torch.manual_seed(0)
for _ in range(40):
    print(module.forward([torch.rand(eval(sys.argv[2]))])[0].numpy().tobytes()[:256].hex())
"""


@pytest.mark.parametrize(("name", "shape"), [("narrow_xnnpack", (1, 32)), ("key_frames", (64, 64))])
def test_outputs_are_the_same_with_and_without_record(name, shape, tmp_path):
    command = (sys.executable, "-c", OUTPUTS, model(name), shape)
    recorded = etfast("record", "--profile-every", 2, "-o", tmp_path / "rec", *command)
    assert recorded.stdout == run(*command).stdout
    assert len(set(recorded.stdout.split())) == 40


def test_run_holds_one_instance_of_a_stateful_model(tmp_path):
    """Each run takes the other branch than the one before, whether that had detail or not."""
    etfast("run", model("key_frames"), "--runs", 40, "-o", tmp_path / "rec")
    rows = etfast_json("report", tmp_path / "rec", "--by", "run")["rows"]
    spans = [{row["spans"] for row in rows[first::2] if row["detailed"]} for first in (0, 1)]
    assert [len(counts) for counts in spans] == [1, 1]
    assert spans[0] != spans[1]


def recorded_counts(folder, output, *options, program=(BUILD / "untraced_program", DEMO_MODEL, 12)):
    etfast("record", output, folder / "rec", *options, *program)
    report = etfast_json("report", folder / "rec")
    summary = report["summary"]
    return summary["runs"], summary["detailed_runs"], report["context"].get("clock")


@pytest.mark.parametrize(
    ("options", "detailed", "clock"),
    [
        (["-o"], 6, "ordered"),
        (["--drain"], 6, "ordered"),
        (["-o", "--ordered-clock", "off"], 6, None),
        (["-o", "--profile-every", 1], 12, "ordered"),
        (["-o", "--overhead", 50, "--profile-every", 4], 3, "ordered"),
        (["--log"], 12, None),
        (["--log", "--overhead", "2%"], 6, None),
        (["-o", "--keep-slower-than", "1ns"], 12, None),
    ],
)
def test_the_defaults_of_an_added_tracer(options, detailed, clock, tmp_path):
    assert recorded_counts(tmp_path, *options) == (12, detailed, clock)


@pytest.mark.parametrize(("options", "detailed"), [([], 12), (["--overhead", 2], 6)])
def test_a_programs_own_tracer_is_sampled_only_on_request(options, detailed, tmp_path):
    program = (BUILD / "plain_program", DEMO_MODEL, 12)
    assert recorded_counts(tmp_path, "-o", *options, program=program) == (12, detailed, None)


def test_a_model_that_is_loaded_for_each_request_still_gets_runs_with_no_tracer(tmp_path):
    program = (BUILD / "untraced_program", DEMO_MODEL, 1, 1, 12)
    assert recorded_counts(tmp_path, "-o", program=program) == (12, 6, "ordered")


def test_run_takes_a_budget_too(tmp_path):
    """No tracer is so cheap that a billionth of the time pays for more than the early runs."""
    etfast(
        "run", model("add_chain"), "--overhead", "0.0000001", "--runs", 200, "-o", tmp_path / "rec"
    )
    assert etfast_json("report", tmp_path / "rec")["summary"]["detailed_runs"] == 6
    assert "above 0" in etfast("run", DEMO_MODEL, "--overhead", 0, status=2).stderr


@pytest.mark.parametrize("options", [[], ["--pal-clock"], ["--detail", "kernels"]])
def test_runs_tax_is_without_the_tracer_and_survives_convert(options, tmp_path):
    etfast("run", model("add_chain"), "--runs", 200, *options, "-o", tmp_path / "rec")
    etfast("convert", tmp_path / "rec", "--only-runs", "0-", "-o", tmp_path / "copy")
    report = etfast_json("report", tmp_path / "rec")
    summary = report["summary"]
    assert (summary["latency_includes_tracer"], summary["split_includes_tracer"]) == (False, False)
    assert summary["kernels_percent"] + summary["framework_tax_percent"] == pytest.approx(100)
    assert etfast_json("report", tmp_path / "copy")["summary"] == summary
