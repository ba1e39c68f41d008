"""Files that earlier releases stored. They are never made again."""

import struct

import pytest

from tests.support.inspector import inspect
from tests.support.programs import ROOT, etfast, etfast_json

STORED = ROOT / "tests/stored"


def test_each_stored_format_of_version_1_still_opens():
    for name in ("v1.etdump", "v1.log", "v1-console.txt"):
        report = etfast_json("report", STORED / name)
        assert (report["summary"]["runs"], report["losses"]["evicted_runs"], report["tick_hz"]) == (
            7,
            5,
            1000,
        )
        assert (
            sum(row["total_us"] for row in report["rows"] if row["kind"] == "delegate") == 200_000
        )


def latencies_ms(report):
    return [row["latency_us"] / 1000 for row in report["rows"]]


# From here on, run n has three spans of n + 1 ms, and the load takes 7 ms.
def test_a_drained_recording_of_version_1_opens_whole():
    report = etfast_json("report", STORED / "v1-drain.etdump", "--by", "run")
    assert latencies_ms(report) == [3 * (n + 1) for n in range(20)]
    assert (report["summary"]["load_us"], report["losses"]["bad_calls"]) == (7000, 4)


def test_a_wrapped_ring_of_version_1_opens_whole():
    tail, _, cursor = struct.unpack_from("<3I", (STORED / "v1-ring.log").read_bytes(), 24)
    assert cursor < tail
    report = etfast_json("report", STORED / "v1-ring.log", "--by", "run")
    assert latencies_ms(report) == [3 * (n + 1) for n in range(15, 25)]
    assert (report["summary"]["load_us"], report["losses"]["evicted_runs"]) == (7000, 15)
    assert [span["name"] for span in report["unfinished"]] == ["Method::execute", "conv"]


@pytest.mark.parametrize("name", ["v2.log", "v2.etdump"])
def test_version_2_opens_whole_and_its_unknown_tags_are_skipped(name, tmp_path):
    assert (STORED / name).read_bytes().count(b"from a later etfast") == 6
    report = etfast_json("report", STORED / name, "--by", "run")
    assert (latencies_ms(report), report["tick_hz"]) == ([3, 6, 9, 12, 15], 1000)
    etfast("convert", STORED / name, "-o", tmp_path / "run.etdp")
    assert len(inspect(tmp_path / "run.etdp").event_blocks[1].events[0].perf_data.raw) == 5


@pytest.mark.parametrize(
    ("name", "runs", "blocks"),
    [("v2-members.log", 16, 17), ("v2-drain.etdump", 16, 17), ("v2-in-turn.log", 2, 4)],
)
def test_recordings_of_several_tracers_of_version_2_open_whole(name, runs, blocks):
    check = etfast_json("check", STORED / name)
    assert (check["runs"], check["blocks"], check["losses_known"]) == (runs, blocks, True)


def test_a_drain_of_version_1_reads_up_to_its_torn_end(tmp_path):
    first, second = (path.read_bytes() for path in sorted(STORED.glob("v1-drain.*")))
    empty = struct.pack("<I", 32) + first[4:32] + bytes(4)
    half_a_batch = second[second.index(b"ED00", 12) - 8 :][:500]
    (tmp_path / "run.000.etdp").write_bytes(first)
    for files, torn, unclosed in (
        ([second + half_a_batch], 1, 0),
        ([second, empty], 0, 1),
        ([second, b""], 0, 1),
        ([second, empty + bytes(100) + half_a_batch], 1, 1),
    ):
        for number, data in enumerate(files, 1):
            (tmp_path / f"run.{number:03}.etdp").write_bytes(data)
        check = etfast_json("check", tmp_path / "run.etdp", status=1)
        assert (check["runs"], check["torn_ends"], check["unclosed_drains"]) == (20, torn, unclosed)
        report = etfast("report", tmp_path / "run.etdp").stdout
        assert ("1 torn end" in report, "1 drain not closed" in report) == (torn, unclosed)


def test_runs_that_name_their_method_open_from_a_drain_of_several_batches():
    report = etfast_json("report", STORED / "v2-methods.etdump")
    groups = [(one["method"], one["input_shapes"], one["runs"]) for one in report["labels"]]
    assert groups == [("encode", [[1, 80]], 10), ("decode", [[1, 1]], 20)]
