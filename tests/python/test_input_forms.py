"""Dumps as people save them, and files that are no dumps."""

import base64
import gzip
import random
import struct

import pytest

from tests.support import dumps
from tests.support.programs import BUILD, DEMO_MODEL, SCHEMA, decode, etfast, etfast_json, run


def wrapped(data, width=76, prefix=""):
    text = base64.b64encode(data).decode()
    return [prefix + text[at : at + width] for at in range(0, len(text), width)]


def lines(*parts, end="\n", encoding="utf-8"):
    return (end.join(parts) + end).encode(encoding)


def noisy(data):
    body = wrapped(data, 64, "[00:00:01.250] \x1b[32m")
    return lines("boot ok", *body[:3], "sensor: 21.5 C", "", *body[3:], "done")


def arm_runner(data):
    command = 'echo "{}" | base64 -d >{}'
    parts = ((b"\1" * 99, "debug_buffer.bin"), (data, "etdump.bin"))
    return lines(
        "I [executorch] done",
        "#[RUN THIS]",
        *(command.format(base64.b64encode(part).decode(), name) for part, name in parts),
        "#[END]",
    )


NOISE = random.Random(1).randbytes(70_001)
FORMS = {
    "no prefix": lambda data: data[4:],
    "no prefix, padded": lambda data: data[4:] + b"\xff" * 999,
    "zero padded": lambda data: data + bytes(4096),
    "erased flash": lambda data: b"\xff" * 512 + data + b"\xff" * 512,
    "memory image": lambda data: NOISE + b"ED00" + NOISE + data + NOISE,
    "base64": base64.b64encode,
    "base64, unpadded": lambda data: base64.b64encode(data).rstrip(b"="),
    "base64, narrow": lambda data: lines(*wrapped(data, 4)),
    "base64, no prefix": lambda data: lines(*wrapped(data[4:])),
    "base64 of an image": lambda data: lines(*wrapped(NOISE + data)),
    "base64, CRLF": lambda data: lines(*wrapped(data), end="\r\n"),
    "base64, CR, narrow": lambda data: lines(*wrapped(data, 10), end="\r"),
    "base64, UTF-16": lambda data: lines(*wrapped(data), end="\r\n", encoding="utf-16"),
    "base64, UTF-32 big-endian": lambda data: lines(*wrapped(data), encoding="utf-32-be"),
    "base64, mark and title": lambda data: lines(
        "my dump", *wrapped(data), "end", encoding="utf-8-sig"
    ),
    "base64, certutil": lambda data: lines(
        "-----BEGIN CERTIFICATE-----", *wrapped(data, 64), "-----END CERTIFICATE-----"
    ),
    "console": noisy,
    "arm runner": arm_runner,
}


@pytest.fixture(scope="module", params=["etdumpgen", "etfast"])
def clean(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "clean.etdp"
    etfast("run", DEMO_MODEL, "--runs", 4, "--tracer", request.param, "-o", path)
    return path


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_files_report_and_converts_to_its_content(clean, form, tmp_path):
    saved = tmp_path / "saved"
    saved.write_bytes(FORMS[form](clean.read_bytes()))
    assert etfast_json("report", saved) == etfast_json("report", clean)
    etfast("convert", saved, "-o", tmp_path / "converted.etdp")
    assert decode(tmp_path / "converted.etdp") == decode(clean)


def test_appended_dumps_several_files_and_standard_input_add_up(clean, tmp_path):
    data = clean.read_bytes()
    for content in (
        data + data,
        data[4:] + data[4:],
        data + bytes(101) + data,
        lines(*wrapped(data), *wrapped(data)),
        noisy(data) * 2,
    ):
        (tmp_path / "two").write_bytes(content)
        with (tmp_path / "two").open("rb") as stdin:
            assert etfast_json("report", clean, "-", stdin=stdin)["summary"]["runs"] == 12


def test_a_cut_file_is_refused_with_both_sizes(clean, tmp_path):
    data = clean.read_bytes()
    for content in (data[:-4], data + data[:-4], base64.b64encode(data[:-4]), NOISE + data[:-4]):
        (tmp_path / "cut").write_bytes(content)
        message = etfast("report", tmp_path / "cut", status=2).stderr
        assert (
            f"cut short: the header promises {len(data):,} bytes, the file has {len(data) - 4:,}"
            in message
        )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "EXECUTORCH_ENABLE_EVENT_TRACER"),
        (b"hello\n", "is not an ETDump"),
        (NOISE, "is not an ETDump"),
        (DEMO_MODEL.read_bytes(), "is a model"),
        (gzip.compress(b"x"), "gzip -dc"),
    ],
    ids=["empty", "text", "noise", "model", "gzip"],
)
def test_a_foreign_file_is_named_with_its_cause(content, cause, tmp_path):
    (tmp_path / "input").write_bytes(content)
    message = etfast("report", tmp_path / "input", status=2).stderr
    assert cause in message
    assert "input:" in message


def test_a_dump_without_blocks_names_the_build_flag(write):
    assert "EXECUTORCH_ENABLE_EVENT_TRACER" in etfast("report", write(), status=2).stderr


def test_fields_and_enum_values_of_a_later_schema_are_tolerated(tmp_path):
    later = (
        SCHEMA.read_text()
        .replace("end_time:ulong;", "end_time:ulong; energy:double;")
        .replace("debug_event: DebugEvent;", "debug_event: DebugEvent; mark: Int;")
    )
    (tmp_path / "later.fbs").write_text(later)
    run_span = dumps.execute(0, 5000)
    run_span["profile_event"]["energy"] = 1.5
    events = [
        {"mark": {"int_val": 1}},
        dumps.value(0, val=99),
        dumps.tensor(0, 77, [1], [1], 0),
        run_span,
    ]
    dump = dumps.write(tmp_path / "later.etdp", [dumps.block(events)], tmp_path / "later.fbs")
    assert etfast_json("report", dump)["summary"]["latency_p50_us"] == 5
    assert len(etfast("events", dump).stdout.splitlines()) == 1 + len(events)


def test_offsets_that_all_point_to_one_table_are_refused(tmp_path):
    count = 200_000

    def vector(gap):
        return struct.pack(f"<{count + 1}I", count, *(4 * (count - i) + gap for i in range(count)))

    root = struct.pack("<I4s4HiI", 16, b"ED00", 8, 8, 0, 4, 8, 4)
    one_block = struct.pack("<6HiI", 12, 8, 0, 0, 0, 4, 12, 4)
    one_event = struct.pack("<2Hi", 4, 4, 4)
    (tmp_path / "bomb").write_bytes(root + vector(12) + one_block + vector(4) + one_event)
    assert "same tables over and over" in etfast("report", tmp_path / "bomb", status=2).stderr


def test_the_c_example_traces_its_kernels_and_its_device(tmp_path):
    run(BUILD / "traced_kernels", tmp_path / "run.etdp", tmp_path / "run.bin")
    report = etfast_json("report", tmp_path / "run.etdp")
    assert {row["name"]: row["calls"] for row in report["rows"]} == {
        "matvec": 20,
        "relu": 20,
        "device_matvec": 20,
    }
    assert report["foreign_clock"][0]["foreign_ticks"] == 20 * 64 * 64
    rows = etfast_json(
        "tensors", tmp_path / "run.etdp", "--buffer", tmp_path / "run.bin", "--only-runs", 0
    )["rows"]
    assert [(row["name"], row["min"], row["max"]) for row in rows] == [
        ("matvec", -4, 4),
        ("relu", 0, 4),
        ("(output)", 0, 8),
    ]


def test_logs_and_dumps_mix_in_one_file_or_capture(clean, tmp_path):
    dump, log = clean.read_bytes(), (BUILD.parent / "tests/stored/v1.log").read_bytes()
    for parts, runs in (([dump, log], 11), ([log, dump, log], 18), ([log], 7), ([dump, dump], 8)):
        data = b"".join(parts)
        for content in (data, lines("$ dump", *wrapped(data), "$ exit")):
            (tmp_path / "mixed").write_bytes(content)
            assert etfast_json("report", tmp_path / "mixed")["summary"]["runs"] == runs


def test_text_full_of_false_starts_is_refused(tmp_path):
    (tmp_path / "text").write_bytes(lines(*["//8AAAAAAABFRDAw " * 60_000] * 2))
    assert "is not an ETDump" in etfast("report", tmp_path / "text", status=2).stderr


def test_framed_and_plain_traces_in_one_capture_all_count_in_their_order(clean, tmp_path):
    framed = (BUILD.parent / "tests/stored/v1-console.txt").read_bytes()
    for plain in (noisy(clean.read_bytes()), arm_runner(clean.read_bytes())):
        (tmp_path / "both").write_bytes(plain + framed + plain + framed + framed + plain)
        rows = etfast_json("report", tmp_path / "both", "--by", "run")["rows"]
        expected = [None] * 4 + ["main"] * 7 + [None] * 4 + ["main"] * 14 + [None] * 4
        assert [row["thread"] for row in rows] == expected


@pytest.mark.parametrize(
    "rule",
    [
        "-" * 80,
        "-" * 76,
        "=" * 80,
        "_" * 80,
        "-" * 20,
        "-------- done --------",
        "[1.5] " + "-" * 76,
    ],
)
@pytest.mark.parametrize("prefix", ["", "[0.25] "])
def test_a_rule_anywhere_in_a_capture_is_no_data(clean, rule, prefix, tmp_path):
    expected = etfast_json("report", clean)
    for data in (clean.read_bytes(), clean.read_bytes()[4:]):
        body = wrapped(data, 76, prefix)
        for at in (0, 1, 5, len(body) - 1, len(body)):
            (tmp_path / "ruled").write_bytes(lines(*body[:at], rule, *body[at:]))
            assert etfast_json("report", tmp_path / "ruled") == expected, at
    (tmp_path / "ruled").write_bytes(lines(rule, base64.b64encode(data).decode(), rule))
    assert etfast_json("report", tmp_path / "ruled") == expected
