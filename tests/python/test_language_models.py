"""Prefill and decode, under `etfast run` and under `etfast record`."""

import sys

import pytest
import torch
from executorch.exir import to_edge

from tests.python.test_added_tracers import GENERATE, write_tokenizer
from tests.support.models import model
from tests.support.programs import DEMO_MODEL, etfast, etfast_json
from tests.support.scripted import scripted_dump

WITH_PYTORCH = {"ETFAST_PYTHON": sys.executable}


def steps(dump):
    rows = etfast_json("report", dump, "--by", "run")["rows"]
    return [(run["position"], run["input_shapes"][0][1]) for run in rows]


class Attends(torch.nn.Module):
    """Takes each token's position, as Hugging Face's exports do. One sum grows with it."""

    def __init__(self, grows_after=0):
        super().__init__()
        self.grows_after = grows_after
        self.register_buffer("cache", torch.rand(64, 4096))

    def forward(self, tokens, positions):
        end = (positions[-1] - self.grows_after).clamp(min=0).item() + 1
        torch._check(end >= 1)
        torch._check(end <= 64)
        return (
            torch.sin(self.cache.narrow(0, 0, end)).sum() + (tokens + positions).exp().cos().tanh()
        )


def export(path, most_at_once, grows_after=0):
    count = torch.export.Dim("count", max=most_at_once) if most_at_once > 1 else None
    example = (torch.ones(1, most_at_once, dtype=torch.long), torch.arange(most_at_once))
    graph = torch.export.export(
        Attends(grows_after), example, dynamic_shapes=({1: count}, {0: count})
    )
    limits = {"get_max_context_len": 64}
    path.write_bytes(to_edge(graph, constant_methods=limits).to_executorch().buffer)
    return path


@pytest.mark.parametrize(
    ("most_at_once", "prompt"), [(4, [(0, 4), (4, 1)]), (1, [(at, 1) for at in range(5)])]
)
def test_the_prompt_goes_in_pieces_that_the_model_takes(most_at_once, prompt, tmp_path):
    # Steeply, since longer runs leave the caches cold, which slows the small rows down too.
    path, dump = export(tmp_path / "m.pte", most_at_once, grows_after=16), tmp_path / "run.etdp"
    options = ("--prompt-tokens", 5, "--runs", 2, "--profile-every", 1)
    result = etfast("run", path, *options, "-o", dump)
    assert "holds 64 tokens, so only 59 new ones" in result.stderr
    assert steps(dump) == 2 * [*prompt, *((at, 1) for at in range(5, 63))]
    report, runs = etfast_json("report", dump), etfast_json("report", dump, "--by", "run")["rows"]
    (llm,) = report["llm"]
    of_prompt = sum(run["latency_us"] for run in runs if run["position"] < 5)
    of_decoding = sum(run["latency_us"] for run in runs if run["position"] >= 5)
    assert (llm["generations"], llm["prompt_tokens"], llm["decode_steps"]) == (2, 5, 58)
    assert llm["time_to_first_token_us"] == pytest.approx(of_prompt / 2)
    assert llm["decode_tokens_per_s"] == pytest.approx(2 * 58e6 / of_decoding)
    assert llm["decode_includes_tracer"]
    assert "grows most     aten::sin.out, from" in result.stdout
    table = etfast("report", dump, "--verbose").stdout.partition("grows with position")[2]
    assert "sin.out" in table
    assert "no room after the prompt" in etfast("run", path, "--new-tokens", 1, status=2).stderr


def test_an_export_with_the_wheels_kernels_runs_unasked_and_without_noise(tmp_path):
    dump, tokens = tmp_path / "run.etdp", ("--prompt-tokens", 16, "--new-tokens", 9)
    result = etfast("run", model("llm"), *tokens, "-o", dump, env=WITH_PYTORCH)
    assert result.stderr == ""
    assert "llama::custom_sdpa" in etfast("report", dump, "--top", 0).stdout
    assert steps(dump) == 6 * [(0, 16), *((at, 1) for at in range(16, 24))]
    (llm,) = etfast_json("report", dump)["llm"]
    assert not llm["prefill_includes_tracer"]
    assert not llm["decode_includes_tracer"]
    quick = ("--runs", 2, "--seconds", 0.01)
    diff = etfast_json("diff", model("llm"), model("llm"), *tokens, *quick, env=WITH_PYTORCH)
    assert [group["input_shapes"][0] for group in diff["labels"]] == [[1, 16], [1, 1]]


def test_what_is_missing_is_said_once(tmp_path):
    (tmp_path / "python").write_text("#!/bin/sh\n")
    (tmp_path / "python").chmod(0o755)
    result = etfast(
        "run", model("llm"), "--new-tokens=2", env={"ETFAST_PYTHON": tmp_path / "python"}, status=2
    )
    (line,) = result.stderr.splitlines()
    assert "pip install executorch==" in line
    assert "must take tokens [1,n]" in etfast("run", DEMO_MODEL, "--new-tokens=2", status=2).stderr


@pytest.mark.parametrize("every", [1, 4])
def test_a_recorded_runner_gives_the_same_figures(every, tmp_path):
    command = (sys.executable, "-c", GENERATE, model("llm"), write_tokenizer(tmp_path / "t.bin"))
    dump = tmp_path / "llm.etdp"
    etfast("record", "--profile-every", every, "-o", dump, *command)
    (_, prompt), *decoding = steps(dump)
    assert decoding == [(at, 1) for at in range(prompt, prompt + 23)]
    (llm,) = etfast_json("report", dump)["llm"]
    assert (llm["generations"], llm["prompt_tokens"], llm["decode_steps"]) == (1, prompt, 23)
    assert llm["decode_includes_tracer"] == (every == 1)


def test_a_model_that_only_looks_like_one_gets_no_such_figures(tmp_path):
    etfast("run", export(tmp_path / "m.pte", 1), "-o", tmp_path / "run.etdp")
    assert etfast_json("report", tmp_path / "run.etdp")["llm"] == []


def test_what_a_ring_or_a_threshold_has_cut_gives_no_figure(tmp_path):
    dump = tmp_path / "run.etdp"
    command = ("run", export(tmp_path / "m.pte", 4), "--prompt-tokens=8", "--new-tokens=9")
    etfast(*command, "--keep-last", 9, "-o", dump)
    (llm,) = etfast_json("report", dump)["llm"]
    assert (llm["decode_steps"], llm["time_to_first_token_us"]) == (8, None)
    etfast(*command[:2], "--prompt-tokens=1", "--runs=1", "--profile-every=1", "-o", dump)
    fast_us = etfast_json("report", dump)["summary"]["latency_p50_us"] / 2
    etfast(*command[:2], "--prompt-tokens=1", f"--keep-slower-than={fast_us}us", "-o", dump)
    report = etfast_json("report", dump)
    assert (report["losses"]["fast_runs"] > 0, report["llm"]) == (True, [])


GATE = ("--fail-above", 50, "--threads", 1, "--runs", 5)


@pytest.mark.parametrize("most_at_once", [1, 2])
def test_the_gate_sees_a_prompt_that_goes_in_more_pieces(most_at_once, tmp_path):
    whole, pieces = export(tmp_path / "a.pte", 32), export(tmp_path / "b.pte", most_at_once)
    tokens = ("--prompt-tokens", 32, "--new-tokens", 4)
    diff = etfast_json("diff", whole, pieces, *tokens, *GATE, status=1)
    assert (diff["summary"]["phase"], diff["summary"]["verdict"]) == ("prefill", "slower")
    assert [phase["phase"] for phase in diff["phases"]] == ["prefill", "decode"]
    assert all(row["input_shapes"] == [[1, 1], [1]] for row in diff["rows"])
    assert etfast("diff", pieces, whole, *tokens, *GATE).stdout.startswith("first token")


def test_the_gate_sees_tokens_that_slow_down_only_late(tmp_path):
    flat, late = export(tmp_path / "a.pte", 4, 64), export(tmp_path / "b.pte", 4, 40)
    diff = etfast_json(
        "diff", flat, late, "--prompt-tokens", 4, *GATE, "--save-before", tmp_path / "a", status=1
    )
    step = etfast_json("report", tmp_path / "a")["labels"][-1]
    assert (
        step["latency_min_us"] <= diff["summary"]["before_latency_p50_us"] <= step["latency_max_us"]
    )
    assert diff["summary"]["phase"] == "decode"


def test_the_gate_sees_late_slow_tokens_in_recordings_too(tmp_path):
    """Two thirds of the steps take the same time on both sides, so their median is the same."""

    def recording(name, late_ns):
        times = [10_000] * 41 + [late_ns] * 20
        tokens = [(0, 4), *((at, 1) for at in range(4, 64))]
        return scripted_dump(tmp_path / name, 8 * times, 8 * tokens)

    dumps = (recording("before", 10_000), recording("after", 40_000))
    diff = etfast_json("diff", *dumps, "--fail-above", 50, status=1)
    assert (diff["summary"]["phase"], diff["summary"]["before_runs"]) == ("decode", 8)
    assert diff["summary"]["latency_change_percent"] == pytest.approx(100)


def test_recordings_are_compared_by_generation(tmp_path):
    def recording(name, model, new_tokens=60):
        tokens = ("--prompt-tokens", 4, "--new-tokens", new_tokens, "--threads", 1)
        etfast("run", model, *tokens, "--runs", 16, "-o", tmp_path / name)
        return tmp_path / name

    flat, late = export(tmp_path / "a.pte", 4, 64), export(tmp_path / "b.pte", 4, 40)
    before = recording("before", flat)
    phases = etfast_json("diff", before, recording("after", late))["phases"]
    assert [(one["phase"], one["before_runs"]) for one in phases] == [("prefill", 8), ("decode", 8)]
    shorter = etfast("diff", before, recording("shorter", flat, 30), "--fail-above", 1e6, status=3)
    assert "Only one side has decode" in shorter.stderr
