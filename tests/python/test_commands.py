"""diff, events, check, convert and trace, and what all commands share."""

import json
import math
import os
import random
import re
import subprocess
from subprocess import CalledProcessError

import pytest

from tests.support.dumps import (
    MS,
    ODD_NAMES_IN_JSON,
    block,
    delegate,
    execute,
    kernel,
    load_block,
    odd_names_block,
    span,
    tensor,
    timed_runs,
    value,
)
from tests.support.inspector import inspect
from tests.support.programs import BUILD, ETFAST, etfast, etfast_json
from tests.support.terminal import on_terminal, read_screen

COMMANDS = [
    "run",
    "record",
    "report",
    "diff",
    "trace",
    "html",
    "tensors",
    "kernels",
    "events",
    "check",
    "convert",
]
OPERATORS = [
    ("conv", 1000_000),
    ("relu", 50_000),
    ("softmax", 200_000),
    ("conv", 800_000),
    ("addmm", 300_000),
]


def noisy_runs(seed, operators=OPERATORS, count=30):
    noise = random.Random(seed)
    return timed_runs(
        [[(name, int(ns * noise.gauss(1, 0.02))) for name, ns in operators] for _ in range(count)]
    )


def test_diff_takes_noise_for_no_change(write):
    before = write(*noisy_runs(0), name="before")
    for seed in range(1, 12):
        diff = etfast_json("diff", before, write(*noisy_runs(seed)), "--fail-above", 5)
        assert {row["verdict"] for row in [diff["summary"], *diff["rows"]]} == {"unchanged"}


def test_diff_finds_what_changed_when_operators_come_and_go(write):
    changed = [
        ("clone", 90_000),
        *(
            (name, ns * 1.3 if name == "softmax" else ns)
            for name, ns in OPERATORS
            if name != "relu"
        ),
    ]
    before, after = (
        write(*noisy_runs(0), name="before"),
        write(*noisy_runs(1, changed), name="after"),
    )
    diff = etfast_json("diff", before, after, "--fail-above", 10)
    rows = {row["operator"]: row for row in diff["rows"]}
    assert {name: row["verdict"] for name, row in rows.items()} == {
        "clone": "added",
        "relu": "removed",
        "softmax": "slower",
        "conv": "unchanged",
        "addmm": "unchanged",
    }
    assert rows["softmax"]["change_percent"] == pytest.approx(30, abs=2)
    assert diff["summary"]["latency_change_percent"] == pytest.approx(100 / 23.5, abs=1)
    etfast("diff", before, after, "--fail-above", "2%", status=1)
    etfast("diff", after, before, "--fail-above", 2)
    assert (
        "at least 3 runs"
        in etfast("diff", before, after, "--only-runs", "0-1", "--fail-above", 2, status=3).stderr
    )


def test_events_has_a_row_for_each_event_with_parent_and_self_time(write):
    events = [
        value(3, val="Int", int_value={"int_val": -5}),
        kernel("mm", 2000, 5000, 3, margin=500),
        delegate(7, 0, 2**64 - 1, 4, [1, 255]),
    ]
    lines = etfast(
        "events", write(load_block(), block(*events, execute(1000, 9000))), "--format", "jsonl"
    ).stdout.splitlines()
    rows = [json.loads(line) for line in lines][2:]
    assert [(row["event"], row["run"], row["parent"], row["self_us"]) for row in rows] == [
        (2, 0, None, None),
        (3, 0, 4, 3),
        (4, 0, 6, 1),
        (5, 0, None, None),
        (6, 0, None, 4),
    ]
    assert (
        rows[0]["value"],
        rows[3]["metadata"],
        rows[3]["end_ticks"],
        rows[3]["foreign_clock"],
    ) == ("int -5", "01ff", 2**64 - 1, True)


GOOD = [*kernel("add", 10, 20, 0), execute(5, 30)]
OBSTACLES = {
    "allocation": [
        block(
            {"allocation_event": {"allocator_id": 1, "allocation_size": 8}},
            GOOD,
            allocators=[{"name": "a"}],
        )
    ],
    "unknown_event": [block({}, GOOD)],
    "dtype": [block(tensor(0, "BFLOAT16", [1], [1], 0), GOOD)],
    "not_finite": [block(value(0, val="Double", double_value={"double_val": math.nan}), GOOD)],
    "incomplete_value": [block(value(0, val="Tensor"), GOOD)],
    "backwards": [block(span("odd", 2**40, 7, 1), GOOD)],
    "not_utf8": [odd_names_block()],
    "no_name": [{"events": GOOD}],
    "empty_block": [block(GOOD), block()],
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_check_names_what_the_real_inspector_fails_on_and_convert_removes_it(
    obstacle, write, tmp_path
):
    dump = write(*OBSTACLES[obstacle])
    with pytest.raises((ValueError, TypeError, KeyError, RuntimeError, CalledProcessError)):
        inspect(dump).to_dataframe()
    assert list(etfast_json("check", dump, status=1)["inspector"]["fails_on"]) == [obstacle]
    mended = tmp_path / "mended.etdp"
    assert "(1)" in etfast("convert", dump, "--for-inspector", "-o", mended).stderr
    assert "Method::execute" in set(inspect(mended).to_dataframe()["event_name"])
    assert etfast_json("check", mended)["inspector"]["loads"]


def test_convert_keeps_the_chosen_runs_and_the_load(write, tmp_path):
    etfast(
        "convert",
        write(load_block(), *timed_runs([[("op", n * MS)] for n in range(1, 6)])),
        "--only-runs",
        "1,3-",
        "-o",
        tmp_path / "some.etdp",
    )
    report = etfast_json("report", tmp_path / "some.etdp", "--by", "run")
    assert [row["latency_us"] for row in report["rows"]] == [2000, 4000, 5000]
    assert report["summary"]["load_us"] == 0.95


def slices(dump, *options):
    events = json.loads(etfast("trace", dump, *options).stdout)["traceEvents"]
    tracks = {
        event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"
    }
    return [{**event, "track": tracks[event["tid"]]} for event in events if event["ph"] == "X"]


def test_trace_keeps_every_span_its_nanoseconds_and_its_name(write):
    epoch = 1_700_000_000 * 10**9
    events = [
        kernel("mm", epoch + 1, epoch + 1002, 0),
        kernel("mm", epoch + 1002, epoch + 1003, 0),
        delegate("cycles", 0, 77, 1),
    ]
    found = slices(
        write(
            block(
                *events,
                span("DELEGATE_CALL", epoch + 2000, epoch + 3000, 1),
                execute(epoch, epoch + 5000),
            )
        )
    )
    assert [(one["ts"], one["dur"]) for one in found if one["name"] == "native_call_mm"] == [
        (0.001, 1.001),
        (1.002, 0.001),
    ]
    assert len(found) == 7
    assert ["foreign" in one["track"] for one in found] == [
        one["name"] == "cycles" for one in found
    ]
    assert set(ODD_NAMES_IN_JSON) < {one["name"] for one in slices(write(odd_names_block()))}


def test_trace_nests_the_slices_of_each_track_whatever_the_input(write):
    chance = random.Random(5)
    starts = [chance.randrange(10_000) for _ in range(300)]
    found = slices(
        write(*[block([span("s", at, at + chance.randrange(300)) for at in starts])] * 2)
    )
    spans = [
        (one["tid"], round(one["ts"] * 1000), round((one["ts"] + one["dur"]) * 1000))
        for one in found
    ]
    assert len(spans) == 600
    assert not any(a[0] == b[0] and a[1] < b[1] < a[2] < b[2] for a in spans for b in spans)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_bad_usage_exits_with_2(command):
    text = etfast(command, "--help").stdout
    assert f"  etfast {command} " in text.partition("examples:")[2]
    assert max(map(len, text.splitlines())) <= 100
    listed = etfast("--help").stdout.partition("commands:")[2].partition("examples:")[0]
    assert [command, text.partition("\n")[0]] in [
        line.split(None, 1) for line in listed.splitlines()
    ]
    assert "usage" in etfast(command, status=2).stderr
    assert "--nope" in etfast(command, "--nope", "x", status=2).stderr


def test_flags_stand_anywhere_in_any_usual_spelling(write, tmp_path):
    dump = write(*noisy_runs(0))
    expected = etfast("report", "--top", 1, "--by", "run", dump).stdout
    for words in (
        (dump, "--top=1", "--by=run"),
        ("--top", "wrong", dump, "--by", "run", "--top", 1),
        ("--top", 1, "--by", "run", "-o", "-", "--", dump),
        ("--top", 1, dump, "--by", "run", "-o=-"),
    ):
        assert etfast("report", *words, env={"POSIXLY_CORRECT": 1}).stdout == expected
    for words, cause in (
        (["--to", 1], "no option --to;"),
        (["--top"], "--top needs a value"),
        (["--top", "--by", "run"], "--top needs a value"),
        (["-o"], "--output needs a value"),
        (["-x"], "no option -x;"),
    ):
        assert cause in etfast("report", dump, *words, status=2).stderr
    assert "takes no value" in etfast("convert", dump, "--for-inspector=1", status=2).stderr


def test_an_output_appears_whole_or_not_at_all(write, tmp_path):
    dump, out = write(*noisy_runs(0)), tmp_path / "out" / "trace.json"
    assert "No such file" in etfast("trace", dump, "-o", out, status=2).stderr
    out.parent.mkdir()
    out.write_text("old")
    etfast("trace", dump, "--block", "nope", "-o", out, status=2)
    assert [(path.name, path.read_text()) for path in out.parent.iterdir()] == [
        ("trace.json", "old")
    ]
    assert "No space" in etfast("trace", dump, "-o", "/dev/full", status=2).stderr
    assert "also an input" in etfast("trace", dump, "-o", dump, status=2).stderr


def test_a_closed_pipe_ends_quietly(write):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(
        [ETFAST, "events", write(*noisy_runs(0))], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_needs_a_terminal_and_no_no_color(write, no_color):
    command = [ETFAST, "report", write(block(GOOD))]
    with on_terminal(command, "stdout", env={"NO_COLOR": no_color}) as (process, screen):
        shown = read_screen(screen)
    assert (process.returncode, b"latency" in shown) == (0, True)
    assert (b"\x1b[" in shown) == (not no_color)


@pytest.mark.parametrize("locale", ["C", "POSIX", "xx_YY.ISO-8859-1"])
def test_wide_and_combining_characters_line_up_in_any_locale(write, locale):
    names = {"abcdefgh": 0, "畳み込み": 4, "e\u0301e\u0301abcdef": -2, "⌚⌚⌚⌚": 4}
    dump = write(*timed_runs([[(name, 1000) for name in names]]))
    text = etfast("report", dump, "--top", 0, env={"LC_ALL": locale}).stdout
    lines = text.splitlines()[-len(names) :]
    assert len({line.index("us") + names[line.split()[0]] for line in lines}) == 1


def test_a_gate_does_not_pass_a_label_with_too_few_runs(write):
    before, after = (
        write(*timed_runs([[("op", ns)]], "prefill"), *noisy_runs(0), name=str(ns))
        for ns in (MS, 10 * MS)
    )
    assert "`prefill`" in etfast("diff", before, after, "--fail-above", 5, status=3).stderr
    etfast("diff", before, after, "--fail-above", 5, "--block", "Execute")


def test_convert_keeps_threads_apart_and_runs_in_order(write, tmp_path):
    stored = BUILD.parent / "tests/stored/v1.etdump"
    inputs = (stored, write(block(GOOD)), stored, "--tick-hz", 1000)
    etfast("convert", *inputs, "-o", tmp_path / "joined.etdp")
    report = etfast_json("report", tmp_path / "joined.etdp", "--by", "run")
    assert report["tick_hz"] == 1000
    rows = report["rows"]
    assert [row["thread"] for row in rows] == ["main"] * 7 + [None] + ["main"] * 7


def test_odd_times_are_shown_and_not_dropped(write):
    assert etfast_json("report", write(block(execute(5000, 4000))))["backwards_spans"] == 1
    assert len(slices(write(block(delegate("a", 0, 5), delegate("b", 0, 9))))) == 2


def test_losses_that_are_not_known_stay_unknown_through_convert(write, tmp_path):
    stock, ours = write(*noisy_runs(0)), BUILD.parent / "tests/stored/v1.etdump"
    for inputs in ([stock, "--only-runs", "0-3"], [ours, stock, "--tick-hz", 1000]):
        etfast("convert", *inputs, "-o", tmp_path / "part.etdp")
        assert "not known" in etfast("check", tmp_path / "part.etdp", status=None).stdout
        assert not etfast_json("report", tmp_path / "part.etdp")["losses_known"]
    assert "not known" in etfast("check", ours, stock, status=1).stdout
    etfast("convert", ours, "--only-runs", 0, "-o", tmp_path / "part.etdp")
    assert etfast_json("report", tmp_path / "part.etdp")["losses_known"]


def test_help_puts_the_common_flags_first():
    common, _, rest = etfast("run", "--help").stdout.partition("options:\n")[2].partition("\n\n")
    flags = re.findall(r"(?m)^  (?:-o, )?(--\S+)", common)
    assert {"--output", "--etrecord", "--input", "--threads"} <= set(flags)
    assert len(flags) <= 8
    assert "--drain " in rest.partition("long recordings and crashes:")[2]


def test_a_flag_takes_the_same_kind_of_value_in_every_command():
    listed = etfast("--help").stdout.partition("commands:")[2].partition("examples:")[0]
    values = {}
    for command in re.findall(r"(?m)^  (\w+)", listed):
        for flag, kind in re.findall(
            r"(?m)^  (?:-o, )?(--\S+) (\S*)", etfast(command, "-h").stdout
        ):
            values.setdefault(flag, set()).add(kind)
    assert len(values) > 50
    assert {flag: kinds for flag, kinds in values.items() if len(kinds) > 1} == {}


def test_a_flag_of_another_command_is_refused(write):
    dump = write(*timed_runs([[("op", MS)]] * 5))
    assert "has no option --runs" in etfast("report", dump, "--runs", 10, status=2).stderr
