"""A gate passes only what it has judged."""

import numpy
import pytest
import torch
from torch import nn

from tests.support.dumps import MS, timed_runs
from tests.support.exports import convolutions, graph, save
from tests.support.programs import DEMO_MODEL, etfast, etfast_json

QUICK = ("--threads", 1, "--runs", 5)


def gate(*arguments, status):
    """The ids of the gate's reasons."""
    found = etfast_json("diff", *arguments, status=status)["gate"]
    assert found["outcome"] == {0: "passed", 1: "failed", 3: "undecided"}[status]
    return [reason["id"] for reason in found["reasons"]]


def runs(*milliseconds, label="Execute"):
    return timed_runs([[("add.out", int(time * MS))] for time in milliseconds], label)


@pytest.fixture(scope="module")
def methods(tmp_path_factory):
    folder, image = tmp_path_factory.mktemp("methods"), torch.rand(1, 3, 32, 32)
    light, heavy = (graph(convolutions(*sizes), image) for sizes in ((3, 8), (3, 64, 64, 8)))
    numpy.save(folder / "image.npy", image.numpy())
    save(folder / "before.pte", {"encode": light, "forward": light})
    save(folder / "after.pte", {"forward": light, "encode": heavy})
    save(folder / "renamed.pte", {"forward": light, "embed": light})
    return folder


def test_every_method_that_both_models_have_is_compared(methods):
    pair = (methods / "before.pte", methods / "after.pte", *QUICK, "--fail-above", 200)
    for flags in ((), ("--input", methods / "image.npy")):
        diff = etfast_json("diff", *pair, *flags, status=1)
        assert (diff["summary"]["method"], len(diff["labels"])) == ("encode", 2)
    assert gate(*pair, "--method", "forward", status=0) == []


def test_a_method_that_may_have_been_renamed_leaves_the_gate_undecided(methods):
    pair = (methods / "before.pte", methods / "renamed.pte", *QUICK, "--fail-above", 200)
    assert gate(*pair, status=3) == ["unpaired_methods"]
    assert gate(*pair, "--method", "forward", status=0) == []


@pytest.mark.parametrize(
    ("after", "reasons"),
    [
        ([*runs(1, 1, 1), *runs(1, 1, 1, label="encode")], []),
        ([*runs(1, 1, 1), *runs(1, 1, label="encode")], ["too_few_runs"]),
        (runs(1, 1, 1), ["unpaired_runs"]),
        ([*runs(0.8, 1, 1.2), *runs(1, 1, 1, label="encode")], ["wide_interval"]),
    ],
)
def test_what_cannot_be_judged_exits_with_3(after, reasons, write):
    before = write(*runs(1, 1, 1), *runs(1, 1, 1, label="encode"), name="before")
    assert gate(before, write(*after), "--fail-above", 5, status=3 * len(reasons)) == reasons
    etfast("diff", before, write(*after))


def test_a_recording_that_lost_runs_leaves_the_gate_undecided(tmp_path):
    flags = {"whole": (), "cut": ("--memory-limit", "64K"), "ring": ("--keep-last", 100)}
    for name, own in flags.items():
        etfast("run", DEMO_MODEL, "--runs", 300, *own, "-o", tmp_path / name)
    limit = ("--fail-above", 1e6)
    assert "lost_runs" in gate(tmp_path / "whole", tmp_path / "cut", *limit, status=3)
    assert gate(tmp_path / "whole", tmp_path / "ring", *limit, status=0) == []


def test_time_that_runs_out_is_no_pass():
    flags = ("--runs", 1, "--seconds", 0.001, "--fail-above", 5)
    diff = etfast_json("diff", DEMO_MODEL, DEMO_MODEL, *flags, status=3)
    assert diff["evidence"]["ending"] == "out_of_time"


def test_a_slow_model_gets_one_timed_run_in_each_process():
    diff = etfast_json("diff", DEMO_MODEL, DEMO_MODEL, "--interval", "600ms", "--seconds", 0.001)
    assert (diff["summary"]["before_recordings"], diff["summary"]["before_runs"]) == (2, 2)


def test_too_little_evidence_is_unknown_and_has_no_absurd_interval(write):
    dumps = [write(*runs(*[time] * 3), name=f"{i}") for i, time in enumerate((1, 1.9, 2, 3))]
    sides = ("--before", *dumps[:2], "--after", *dumps[2:])
    (row,) = etfast_json("diff", *sides)["rows"]
    assert (row["verdict"], row["change_high_percent"]) == ("unknown", None)
    text = etfast("diff", *sides).stdout
    assert ("too noisy to tell" in text, "+77.7%" in text.partition("add.out")[2]) == (True, True)
    assert "unchanged" not in text


def test_a_row_that_took_no_time_is_not_judged_by_its_runs_in_place_of_its_recordings(write):
    times = (0, 0, MS, MS)
    dumps = [
        write(*timed_runs([[("add", time)]] * 20), name=f"{i}") for i, time in enumerate(times)
    ]
    sides = ("--before", *dumps[:2], "--after", *dumps[2:])
    (row,) = etfast_json("diff", *sides)["rows"]
    assert (row["verdict"], row["significant"]) == ("unknown", False)
    assert "1 operator unknown" in etfast("diff", *sides).stdout


@pytest.mark.parametrize(
    ("rows", "width", "grown"),
    [(1, 64, []), (1, 256, ["planned", "weights", "file"]), (64, 64, ["planned"])],
)
def test_the_memory_gate_fails_on_each_of_three_sizes(rows, width, grown, tmp_path):
    before = save(tmp_path / "a.pte", graph(nn.Linear(64, 64), torch.ones(1, 64)))
    after = save(tmp_path / "b.pte", graph(nn.Linear(64, width), torch.ones(rows, 64)))
    flags = (*QUICK, "--seconds", 0.001, "--fail-above-memory", 50)
    diff = etfast_json("diff", before, after, *flags, status=int(bool(grown)))
    assert [key for key, one in diff["memory"].items() if one["change_percent"] > 50] == grown
    assert len(diff["gate"]["reasons"]) == len(grown)
    assert diff["memory"]["file"]["after_bytes"] == after.stat().st_size
    assert diff["memory"]["planned"]["after_bytes"] == pytest.approx(
        4 * rows * (64 + width), abs=128
    )


def test_the_memory_gate_needs_both_models(methods, tmp_path):
    models = [methods / name for name in ("before.pte", "after.pte")]
    for one in models:
        etfast("run", one, "-o", tmp_path / one.stem)
    dumps = (tmp_path / "before", tmp_path / "after", "--fail-above-memory", 10)
    same = (tmp_path / "before", tmp_path / "before", "--fail-above-memory", 10)
    assert gate(*dumps, status=3) == gate(*same, "--pte", models[0], status=3) == ["no_sizes"]
    refusal = etfast("diff", *dumps, "--pte", models[0], status=2).stderr
    assert "after: before.pte is not the file that was run" in refusal
    assert "larger" in gate(*dumps, "--pte", models[0], "--pte", models[1], status=1)
