"""Groups, clusters and stalls, and what a report does not know, on dumps with known answers."""

import base64
import gzip
import lzma
import random
import re
import struct

import pytest

from tests.support import dumps
from tests.support.dumps import MS, block, execute, span, timed_runs
from tests.support.programs import SCHEMA, etfast, etfast_json, notes
from tests.support.scripted import scripted_dump

US = 1000


@pytest.fixture
def write(tmp_path):
    return lambda name, blocks: dumps.write(tmp_path / f"{name}.etdp", blocks)


def jittered(runs):
    noise = random.Random(1)
    return timed_runs(
        [[(name, int(ns * noise.uniform(0.99, 1.01))) for name, ns in one] for one in runs]
    )


def speech(decoder_ms=20):
    step = [[("embedding.out", 3 * US)], [("mm.out", decoder_ms * MS)]]
    return jittered([[("conv.out", 170 * MS)], *step * 20])


def prompts(prefill_us):
    return jittered(([[("mm.out", prefill_us * US)]] + [[("mm.out", 6 * US)]] * 20) * 30)


def medians(report):
    return [(group["runs"], group["latency_p50_us"]) for group in report["labels"]]


def near(value):
    return pytest.approx(value, rel=0.011)


def test_methods_are_told_apart_by_their_instructions(write):
    report = etfast_json("report", write("a", speech()))
    assert medians(report) == [(1, near(170_000)), (20, near(3)), (20, near(20_000))]
    assert [(row["group"], row["calls_per_run"]) for row in report["rows"]] == [
        (group, 1) for group in range(3)
    ]


@pytest.mark.parametrize("with_encoder", [True, False])
def test_latency_only_runs_of_another_method_count_for_none(with_encoder, write):
    blocks = speech()
    blocks[1::2] = [block(execute(0, 3 * US))] * 20
    path = write("a", blocks if with_encoder else blocks[1:])
    report = etfast_json("report", path)
    assert medians(report)[-2:] == [(20, near(20_000)), (20, 3)]
    assert [group["has_unplaced_runs"] for group in report["labels"]][-2:] == [False, True]
    assert {group["tracer_cost_ns_per_span"] for group in report["labels"]} == {None}
    assert "unknown_method" in notes("report", path)


def test_a_slower_decoder_fails_the_gate_though_the_encoder_ran_once(write):
    before = write("a", speech())
    result = etfast("diff", before, write("b", speech(30)), "--fail-above", 10, status=1)
    assert "+50.0%, slower" in result.stdout
    assert "at least 3 runs" in etfast("diff", before, before, "--fail-above", 10, status=3).stderr


def test_diff_says_which_groups_it_could_not_pair(write):
    result = etfast_json("diff", write("a", speech()), write("b", speech()[1:]))
    assert [change["verdict"] for change in result["labels"]] == ["removed", *["unchanged"] * 2]


def test_changed_methods_are_paired_by_their_operators_in_any_order(write):
    small, large, more = ("a.out", 4 * US), ("b.out", 100 * US), ("c.out", 100)
    before = write("a", jittered([[small], [large]] * 20))
    etfast(
        "diff",
        before,
        write("b", jittered([[large, more], [small, more]] * 20)),
        "--fail-above",
        10,
    )
    slower = jittered([[("new.out", US)], *[[small], [large, ("c.out", 100 * US)]] * 20])
    etfast("diff", before, write("c", slower), "--fail-above", 10, status=1)
    others = jittered([[small], [("x.out", MS)], [("y.out", MS)]] * 20)
    result = etfast("diff", before, write("d", others), "--fail-above", 10, status=3)
    assert "Only one side has" in result.stderr


def test_the_gate_cannot_pass_a_few_slow_runs_without_shapes_that_have_grown(write):
    def recording(name, slow):
        return write(name, jittered(([[("mm.out", slow)]] + [[("mm.out", MS)]] * 128) * 10))

    before = recording("a", 20 * MS)
    etfast("diff", before, recording("b", 30 * MS), "--fail-above", 10)
    result = etfast("diff", before, recording("c", 40 * MS), "--fail-above", 10, status=3)
    assert "far slower" in result.stderr


def test_bytes_that_only_look_like_text_are_a_buffer(write, tmp_path):
    dump = write("a", [block(dumps.tensor(0, "BYTE", [252], [1], 0), execute(0, 5))])
    (tmp_path / "dark").write_bytes(bytes([1, *range(32, 127), 10, *[65] * 155]))
    (row,) = etfast_json("tensors", dump, "--buffer", tmp_path / "dark")["rows"]
    assert (row["min"], row["max"]) == (1, 126)


@pytest.mark.parametrize("stalls", [0, 10])
def test_a_change_in_the_smaller_cluster_fails_the_gate(stalls, write):
    before = write("a", prompts(155))
    clusters = etfast_json("report", before)["summary"]["clusters"]
    assert [tuple(cluster.values()) for cluster in clusters] == [(600, near(6)), (30, near(155))]
    after = write("b", prompts(1062) + jittered([[("mm.out", 5 * MS)]] * stalls))
    etfast("diff", before, after, "--fail-above", 10, status=1)
    etfast("diff", before, before, "--fail-above", 1)


def test_stalls_are_counted_and_kept_out_of_the_typical_run(write):
    runs = [[("mm.out", 166 * US), ("norm.out", 72 * US)] for _ in range(25)]
    for index, ms in {0: 2, 5: 8, 11: 16, 20: 24}.items():
        runs[index][0] = ("mm.out", ms * MS)
    path = write("a", timed_runs(runs))
    report = etfast_json("report", path)
    # The first is cold, which is no stall.
    assert (report["summary"]["stalled_runs"], report["summary"]["typical_runs"]) == (3, 21)
    assert [row["per_run_us"] for row in report["rows"]] == [near(166), near(72)]
    assert report["rows"][0]["total_us"] == near(50_000 + 21 * 166)
    assert "3 runs stalled, losing 47.5 ms in `mm.out`. They may" in notes("report", path)["stalls"]


def test_lost_time_slices_are_stalls_where_the_shapes_say_that_the_work_is_the_same(tmp_path):
    def recorded(slow_ms, slow_runs):
        times = [300 * US] * 100 + [slow_ms * MS] * slow_runs
        return scripted_dump(tmp_path / f"{slow_ms}-{slow_runs}.etdp", times)

    summary = etfast_json("report", recorded(4, 6))["summary"]
    assert (summary["stalled_runs"], summary["clusters"]) == (6, None)
    etfast("diff", recorded(4, 6), recorded(8, 6), "--fail-above", 10)
    etfast("diff", recorded(4, 40), recorded(8, 40), "--fail-above", 10, status=1)


@pytest.mark.parametrize(("latency", "has_note"), [(4 * MS, False), (MS, True)])
def test_the_report_says_when_its_rows_add_up_to_far_more_than_the_latency(
    latency, has_note, write
):
    detailed = timed_runs([[("conv", 4 * MS)]] * 4)  # More would come apart as another method's.
    plain = [block(execute(100 * MS * run, 100 * MS * run + latency)) for run in range(1, 6)]
    assert (
        "adds up to 4.00 ms" in etfast("report", write("x", detailed + plain)).stdout
    ) == has_note


def test_a_rise_from_zero_fails_the_gate(write):
    still, moving = (write(str(ns), timed_runs([[("a.out", ns)]] * 20)) for ns in (0, 500))
    result = etfast("diff", still, moving, "--fail-above", 10, status=1)
    assert ("from zero, slower" in result.stdout, "nan" in result.stdout) == (True, False)
    assert "stopped_clock" in notes("report", still)


def test_loading_is_shown_with_a_delegates_events(write):
    load = block(
        dumps.delegate("COMPILE", MS, 79 * MS), span("Method::init", 0, 89 * MS), name="Default"
    )
    text = etfast("report", write("a", [load])).stdout
    assert "89.0 ms, of which COMPILE 78.0 ms" in text
    assert "The model was loaded, and no run" in text


def test_the_first_schema_is_called_too_old(tmp_path):
    schema = tmp_path / "first.fbs"
    text, removed = re.subn(r"bundled_input_index.*;", "", SCHEMA.read_text())
    assert removed == 1
    schema.write_text(text)
    path = dumps.write(tmp_path / "a.etdp", timed_runs([[("a.out", 5)]]), schema)
    assert "ExecuTorch 0.1 wrote it" in etfast("report", path, status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_debug_buffer_comes_from_a_console_capture(encoding, write, tmp_path):
    dump = write("a", [block(dumps.tensor(0, "FLOAT", [8], [1], 0), execute(0, 5))])
    files = {"debug_buffer": struct.pack("8f", *range(0, 16, 2)), "etdump": dump.read_bytes()}
    lines = [
        f"# Writing {name}.bin [base64]\r\n"
        f'echo "{base64.b64encode(data).decode()}" | base64 -d >{name}.bin\r\n'
        for name, data in files.items()
    ]
    capture, other = tmp_path / "uart.log", tmp_path / "other.log"
    capture.write_text("".join(lines), encoding)
    other.write_text(lines[1], encoding)
    (row,) = etfast_json("tensors", capture, "--buffer", capture)["rows"]
    assert (row["min"], row["max"], row["mean"]) == (0, 14, 7)
    assert "is text" in etfast("tensors", capture, "--buffer", other, status=2).stderr
    assert "board_rate" in notes("report", capture)


@pytest.mark.parametrize(("name", "compress"), [("gzip", gzip.compress), ("xz", lzma.compress)])
def test_a_compressed_file_is_called_that(name, compress, write, tmp_path):
    dump, packed = write("a", speech()), tmp_path / "packed"
    packed.write_bytes(compress(dump.read_bytes()))
    for command in (("report", packed), ("tensors", dump, "--buffer", packed)):
        assert f"compressed with {name}" in etfast(*command, status=2).stderr


def test_json_has_the_tables_figures_and_a_stall_is_only_in_the_totals(write):
    runs = [[("conv", 150_000), ("add", 50_000)]] * 9 + [[("conv", 45_000_000), ("add", 50_000)]]
    dump = write("a", timed_runs(runs))
    conv = etfast_json("report", dump)["rows"][0]
    assert (conv["per_run_us"], conv["share_percent"], conv["total_us"]) == (150, 75, 46_350)
    assert re.search(r"conv +1 +150 us +75.0%", etfast("report", dump).stdout)


def test_several_groups_have_no_latency_or_split_in_common(write):
    dump = write(
        "a", timed_runs([[("a", 1000)]] * 3, "small") + timed_runs([[("b", 9000)]] * 4, "big")
    )
    report = etfast_json("report", dump)
    summary = report["summary"]
    assert (summary["runs"], summary["detailed_runs"]) == (7, 7)
    assert {summary[key] for key in summary if key.endswith(("_us", "_percent"))} == {None}
    assert [group["latency_p50_us"] for group in report["labels"]] == [1, 9]
