"""What a command prints by default: the answer first, on one screen, and a command to go on."""

import os
import re
import shutil

import pytest

from tests.support.models import model
from tests.support.programs import BUILD, DEMO_MODEL, etfast, etfast_json, run


def assert_fits(text):
    lines = text.splitlines()
    assert len(lines) <= 30, text
    assert max(map(len, lines)) <= 80, text


def assert_in_order(text, *headings):
    places = [re.search(rf"(?m)^{heading}\b", text).start() for heading in headings]
    assert places == sorted(places), text


def with_layers(name):
    return model(name), "--etrecord", model(name).with_suffix(".etrecord")


def test_the_report_answers_first_and_keeps_its_bookkeeping_for_verbose(tmp_path):
    text = etfast("run", DEMO_MODEL, "-o", "a.etdp", cwd=tmp_path).stdout
    assert_fits(text)
    assert_in_order(text, "latency", "slowest op", "finding", "  try", "operator", "next")
    assert "model_hash" not in text
    assert text.count("\nfinding") == 1

    report = etfast_json("report", "a.etdp", "--pte", DEMO_MODEL, cwd=tmp_path)
    slowest = max(report["rows"], key=lambda row: row["per_run_us"])["operator"]
    assert report["summary"]["slowest_operator"] == slowest
    assert f"slowest op     {slowest}: " in text

    verbose = etfast("report", "a.etdp", "--pte", DEMO_MODEL, "--verbose", cwd=tmp_path).stdout
    assert report["context"]["model_hash"] in verbose
    assert verbose.count("\nfinding") == len(report["findings"]) > 1


def test_the_slowest_operator_is_looked_for_inside_a_delegate():
    # XNNPACK counts whole microseconds, so the operators must take several.
    report = etfast_json("run", model("resnet_xnnpack"))
    kinds = {row["operator"]: row["kind"] for row in report["rows"]}
    assert kinds[report["summary"]["slowest_operator"]] == "inner"


@pytest.mark.parametrize(
    "words",
    [
        lambda: ("run", *with_layers("cnn")),
        lambda: ("run", model("cnn_xnnpack")),
        lambda: ("run", model("several_methods"), "--all-methods"),
        lambda: ("run", model("llm"), "--prompt-tokens", 8, "--new-tokens", 8),
        lambda: ("diff", model("cnn"), DEMO_MODEL, "--seconds", 1),
        lambda: ("memory", *with_layers("cnn")),
        lambda: ("memory", model("several_methods")),
        lambda: ("accuracy", *with_layers("cnn")),
    ],
)
def test_each_default_output_fits_one_screen(words, tmp_path):
    words = [shutil.copy(one, tmp_path) if os.path.isfile(str(one)) else one for one in words()]
    text = etfast(*(os.path.basename(str(one)) for one in words), cwd=tmp_path).stdout
    # A busy machine adds notes, which are never cut.
    assert_fits(re.sub(r"(?m)^note .*\n(?: {15}.*\n)*", "", text))
    assert "\nnext           etfast " in text


@pytest.fixture
def browser(tmp_path):
    """A browser that keeps a copy of the page that it is given."""
    script = tmp_path / "browser"
    script.write_text(f'#!/bin/sh\ncp "$1" {tmp_path}/seen.html\n')
    script.chmod(0o755)
    return {"BROWSER": script, "TMPDIR": tmp_path, "PATH": f"{BUILD}:{os.environ['PATH']}"}


@pytest.mark.parametrize("name", ["it's $(a) `b`.pte", "-dash.pte", "long" * 40 + ".pte"])
@pytest.mark.parametrize("flags", [(), ("-o", "my dump.etdp")])
def test_the_next_command_works_as_it_is_shown(name, flags, browser, tmp_path):
    shutil.copy(DEMO_MODEL, tmp_path / name)
    text = etfast("run", "--runs", 4, *flags, "--", name, cwd=tmp_path).stdout
    command = text.partition("\nnext")[2]
    assert max(map(len, command.splitlines())) <= 80
    run("sh", "-c", command, cwd=tmp_path, env=browser)
    assert "aten::addmm.out" in (tmp_path / "seen.html").read_text()


def test_the_next_command_names_the_users_file_of_tensors(tmp_path):
    shutil.copy(DEMO_MODEL, tmp_path / "m.pte")
    text = etfast("run", "m.pte", "--tensors", "m.bin", cwd=tmp_path).stdout
    assert text.endswith("etfast run m.pte --tensors m.bin --open\n")


def test_open_shows_the_file_that_was_named_or_says_where_the_page_is(browser, tmp_path):
    etfast("run", DEMO_MODEL, "-o", "a.etdp", cwd=tmp_path)
    etfast("html", "a.etdp", "-o", "page.html", "--open", cwd=tmp_path, env=browser)
    assert (tmp_path / "seen.html").read_text() == (tmp_path / "page.html").read_text()

    browser["BROWSER"] = "false"
    message = etfast("html", "a.etdp", "--open", cwd=tmp_path, env=browser).stderr
    (page,) = tmp_path.glob("etfast-*/report.html")
    assert f"open {page} yourself" in message
    assert page.parent.stat().st_mode & 0o077 == 0
    assert "--open" in etfast("html", "a.etdp", "--open", "-o", "-", cwd=tmp_path, status=2).stderr


def test_help_fits_the_width_of_a_screen():
    options = etfast("run", "--help").stdout.partition("examples:")[0]
    assert max(map(len, options.splitlines())) <= 80
