"""`etfast diff` over several recordings and over two models, and its Markdown."""

import contextlib
import json
import os
import re
import signal
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import cmarkgfm
import pytest
import torch
from executorch.exir import to_edge

from tests.support.dumps import MS, ODD_NAMES, timed_runs
from tests.support.models import model, with_layers
from tests.support.programs import DEMO_MODEL, ETFAST, etfast, etfast_json
from tests.support.terminal import on_terminal, read_screen


@pytest.fixture
def sides(write):
    """Flags for recordings whose runs hardly differ within each, but for a slow first one."""

    def recording(name, scale):
        runs = [[("conv", int(scale * MS) + i), ("add", 1000 + i)] for i in range(9)]
        return write(*timed_runs([[("conv", 99 * MS), ("add", 1000)], *runs]), name=name)

    return lambda **scales: [
        word
        for side, all_of_them in scales.items()
        for word in (
            f"--{side}",
            *(recording(f"{side}{i}", one) for i, one in enumerate(all_of_them)),
        )
    ]


def test_a_shift_between_processes_fails_one_pair_and_not_several(sides):
    single = etfast("diff", *sides(before=[1], after=[1.08]), "--fail-above", 5, status=1).stdout
    assert "With one recording a side" in single
    noisy = sides(before=[1, 1.09, 0.95], after=[1.08, 1.15, 1])
    result = etfast("diff", *noisy, "--fail-above", 5, status=3)
    assert "3 and 3 recordings" in result.stdout
    assert "cannot be ruled out for `Execute`. Add recordings" in result.stderr
    comment = etfast("diff", *noisy, "--fail-above", 5, "--format", "markdown", status=3).stdout
    assert re.match(r"- \*\*gate\*\* undecided, .*\n.*be ruled out", comment)
    comment = etfast("diff", *noisy, "--fail-above", 90, "--format", "markdown").stdout
    assert comment.startswith("- **gate** passed, with a limit of 90%\n")


def test_a_sure_but_small_change_is_not_called_noise(sides):
    steady = [1, 1.001, 0.999, 1]
    small = etfast("diff", *sides(before=steady, after=[1.01 * one for one in steady])).stdout
    assert "too small to matter" in small
    assert "within the noise" in etfast("diff", *sides(before=steady, after=steady)).stdout


def test_a_change_in_every_recording_is_caught_with_its_operator(sides):
    flags = sides(before=[1, 1.02, 0.98, 1], after=[1.2, 1.22, 1.19])
    diff = etfast_json("diff", *flags, "--skip", 1, "--fail-above", 5, status=1)
    summary = diff["summary"]
    assert (
        15
        < summary["latency_change_low_percent"]
        < 20
        < summary["latency_change_high_percent"]
        < 25
    )
    assert (summary["before_recordings"], summary["after_recordings"]) == (4, 3)
    assert (summary["before_runs"], summary["after_runs"]) == (36, 27), "each skips its own"
    assert {row["name"]: row["verdict"] for row in diff["rows"]} == {
        "native_call_conv": "slower",
        "native_call_add": "unchanged",
    }
    assert diff["evidence"] == {"unit": "recordings", "ending": None, "seconds": None}
    assert etfast_json("diff", *flags, "--only-runs", "1-3")["summary"]["before_runs"] == 12
    for words in (flags[:3], [flags[1], *flags]):
        assert "usage" in etfast("diff", *words, status=2).stderr


def test_the_files_of_one_drain_are_one_recording(tmp_path):
    drain = ("--drain", tmp_path / "run.etdp", "--drain-file-size", "64KiB")
    etfast("run", DEMO_MODEL, "--runs", 400, "--memory-limit", "256KiB", *drain)
    files = sorted(tmp_path.iterdir())
    assert len(files) > 1
    assert etfast_json("diff", "--before", *files, "--after", *files)["evidence"]["unit"] == "runs"
    twice = ("--before", files[0], files[0], "--after", files[1])
    assert "named twice" in etfast("diff", *twice, status=2).stderr


def test_two_models_are_measured_and_their_dumps_saved(tmp_path):
    dumps = (tmp_path / "a.etdp", tmp_path / "b.etdp")
    renamed = tmp_path / "no extension"
    renamed.write_bytes(model("resnet_int8_xnnpack").read_bytes())
    names = ("resnet_int8_xnnpack", "resnet_xnnpack")
    records = [word for name in names for word in with_layers(name)[2:]]
    options = ("--by", "module", *records, "--runs", 3, "--threads", 1, "--seconds", 600)
    saves = ("--save-before", dumps[0], "--save-after", dumps[1])
    diff = etfast_json("diff", renamed, model(names[1]), *options, *saves)
    processes = diff["summary"]["before_recordings"]
    assert (diff["evidence"]["unit"], processes >= 8) == ("processes", True)
    again = etfast_json("diff", *dumps)
    assert again["evidence"]["unit"] == "processes"
    for key in ("before_recordings", "latency_change_percent"):
        assert again["summary"][key] == pytest.approx(diff["summary"][key])
    assert diff["before_context"]["threads"] == "1"
    assert "layer4.1.conv2" in [row["module"] for row in diff["rows"]]
    rows = [row for row in diff["rows"] if row["change_low_percent"] is not None]
    assert rows
    for row in rows:
        assert row["change_low_percent"] <= row["change_percent"] <= row["change_high_percent"]
    for dump, name in zip(dumps, names, strict=True):
        etfast("check", dump)
        report = etfast_json("report", dump, *with_layers(name))
        assert (report["summary"]["latency_runs"], report["tick_hz"]) == (3 * processes, 1e9)
        assert report["summary"]["latency_untraced"]


def test_the_gate_on_models_says_why_it_stopped():
    small, large = model("mlp"), model("resnet_xnnpack")
    gate = ("--fail-above", 5, "--runs", 5, "--threads", 1)
    assert "answer is clear" in etfast("diff", small, large, *gate, status=1).stdout
    assert "faster" in etfast("diff", large, small, *gate).stdout


def test_the_models_take_turns_and_swap_their_order_with_each_process(tmp_path):
    dumps = (tmp_path / "a.etdp", tmp_path / "b.etdp")
    saves = ("--save-before", dumps[0], "--save-after", dumps[1])
    etfast("diff", DEMO_MODEL, DEMO_MODEL, "--runs", 4, "--seconds", 0.001, *saves)
    starts = [
        [
            event["start_ticks"]
            for event in map(
                json.loads, etfast("events", dump, "--format=jsonl").stdout.splitlines()
            )
            if event["name"] == "Method::execute" and event["self_us"] is None
        ]
        for dump in dumps
    ]
    # Each process has a clock of its own.
    for process, order in ((slice(0, 4), "ab"), (slice(4, 8), "ba")):
        turns = sorted(
            (at, side) for side, own in zip("ab", starts, strict=True) for at in own[process]
        )
        assert "".join(side for _, side in turns) == order * 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--threads", "1,2"), "one count of threads"),
        (("--by", "module"), "with --etrecord"),
        (("--input", "missing.npy"), "cannot open"),
        (("--method", "decode"), "has no method 'decode'"),
        (("--save-before", "a", "--save-after", "a"), "two outputs"),
    ],
)
def test_bad_input_gets_its_cause_once_and_leaves_no_file(options, cause, tmp_path):
    result = etfast("diff", DEMO_MODEL, DEMO_MODEL, "-o", "out", *options, status=2, cwd=tmp_path)
    assert (result.stderr.count(cause), list(tmp_path.iterdir())) == (1, [])


def save(path, network, example, dynamic_shapes=None):
    graph = torch.export.export(network, (example,), dynamic_shapes=dynamic_shapes)
    path.write_bytes(to_edge(graph).to_executorch().buffer)
    return path


def test_work_that_only_some_runs_do_fails_the_gate(write):
    def each_third_takes(time, name):
        return write(*timed_runs([[("cos", MS)], [("cos", MS)], [("cos", time)]] * 10), name=name)

    dumps = (each_third_takes(30 * MS, "before"), each_third_takes(120 * MS, "after"))
    assert "rose by 300.0%" in etfast("diff", *dumps, "--fail-above", 50, status=1).stderr


def test_two_models_run_on_the_same_shapes_where_they_can(tmp_path):
    def relu(rows, is_dynamic=True):
        shapes = ({0: torch.export.Dim("rows", max=rows)},) if is_dynamic else None
        path = tmp_path / f"{rows}{is_dynamic}.pte"
        return save(path, torch.nn.ReLU(), torch.ones(rows, 8), shapes)

    def title(*paths):
        result = etfast("diff", *paths, "--runs", 2, "--seconds", 0.001, "--format", "json")
        summary = json.loads(result.stdout)["summary"]
        return summary["input_shapes"], summary["before_title"], result.stderr

    large, small, fixed = relu(512), relu(128), relu(256, is_dynamic=False)
    for pair, rows in (((large, small), 128), ((small, large), 128), ((fixed, large), 256)):
        shapes, other, warning = title(*pair)
        assert (shapes, other, "both run on the smaller" in warning) == ([[rows, 8]], None, True)
    assert "do different work" in title(small, fixed)[2]
    assert title(large, small, "--shape", "4,8") == ([[4, 8]], None, "")


def states_of_processes(but):
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if path.parent.name != str(but):
                yield path.read_text()


def test_progress_shows_on_a_terminal_and_ctrl_c_ends_every_process():
    command = [ETFAST, "diff", DEMO_MODEL, DEMO_MODEL, "--interval", "10s"]
    with on_terminal(command, "stderr", start_new_session=True) as (process, screen):
        assert b"process 1" in read_screen(screen, until=b"process 1")
        while not any(
            f" {process.pid} {process.pid} " in stat
            for stat in states_of_processes(but=process.pid)
        ):
            assert process.poll() is None
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 128 + signal.SIGINT
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_a_killed_command_leaves_no_process():
    command = [ETFAST, "diff", DEMO_MODEL, DEMO_MODEL, "--runs", "10000", "--interval", "10ms"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not any(f" {process.pid} " in stat for stat in states_of_processes(but=process.pid)):
            assert process.poll() is None
        process.kill()
        assert process.communicate(timeout=60)[1] == b""


class Page(HTMLParser):
    """Markdown as GitHub's parser reads it."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.code = [], []
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.code += [""] * (tag == "code")

    def handle_endtag(self, tag):
        self.tags.append(f"/{tag}")

    def handle_data(self, data):
        if self.tags[-1] == "code":
            self.code[-1] += data


def test_names_stay_text_in_markdown(write):
    plain = [
        "a|b",
        "a\\|b",
        "`x``",
        "@all #1",
        "[a](b) www.a.b",
        "**b** <img src=x>",
        "end\\",
        "畳",
    ]
    names = [*plain, *ODD_NAMES]
    before, after = (
        write(
            *(
                block
                for label in ("# <b>`", "b")
                for block in timed_runs([[(name, time) for name in names]] * 4, label)
            ),
            name=str(time),
        )
        for time in (MS, 2 * MS)
    )
    for command, rows in (
        (("report", before), 2 * (1 + len(names))),
        (("diff", before, after), 26),
    ):
        page = Page(etfast(*command, "--format", "markdown").stdout)
        assert set(page.code) >= {*plain, "# <b>`"} - {"畳"}
        assert page.tags.count("tr") == rows
        ours = "p h3 ul li strong code table thead tbody tr th td"
        assert {tag.lstrip("/") for tag in page.tags} <= set(ours.split())
