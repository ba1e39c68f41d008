"""Every view shows the same caveats."""

import pytest

import etfast as package
from tests.support.dumps import MS, timed_runs
from tests.support.programs import ROOT, etfast, etfast_json, notes

RING = ROOT / "tests/stored/v1-ring.log"


@pytest.mark.parametrize(
    ("command", "ids"),
    [
        (("report", RING), ["unfinished", "evicted_runs", "includes_tracer"]),
        (("diff", RING, RING), ["unfinished", "evicted_runs"] * 2 + ["one_recording"]),
    ],
)
def test_the_terminal_markdown_and_csv_have_the_notes_of_the_json(command, ids):
    listed = etfast_json(*command)["notes"]
    assert [note["id"] for note in listed] == ids
    table = " ".join(etfast(*command).stdout.split())
    markdown = etfast(*command, "--format", "markdown").stdout
    beside_csv = etfast(*command, "--format", "csv").stderr
    for text in (note["text"] for note in listed):
        assert f"note {text}" in table
        assert f"- **note** {text}\n" in markdown
        assert f"etfast: {text}\n" in beside_csv


def test_python_has_them_too():
    assert package.read(RING).notes() == etfast_json("report", RING)["notes"]


def test_a_note_belongs_to_its_group_and_a_name_in_it_stays_text(write):
    name = "`<b>\x1b" + "x" * 2000
    stalling = timed_runs([[(name, MS)]] * 8 + [[(name, 50 * MS)]], "second")
    dump = write(*timed_runs([[("add", MS)]] * 5, "first"), *stalling)
    (stall,) = (note for note in etfast_json("report", dump)["notes"] if note["id"] == "stalls")
    assert stall["group"] == 1
    assert f"losing 49.0 ms in `` `<b>\\x1b{'x' * 2000} ``." in stall["text"]
    assert "stalls" not in notes("report", dump, "--block", "first")
