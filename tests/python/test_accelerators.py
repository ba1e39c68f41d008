"""Events in a GPU's or an NPU's own clock, in the form that each backend logs them."""

import json
import zipfile

import pytest
import torch
from torch import nn

from tests.support.dumps import MS, block, delegate, execute, span
from tests.support.exports import graph, save
from tests.support.programs import etfast, etfast_json, notes

GPU_EPOCH = 9 * 10**14


def runs(events_of, count=10):
    """Each run is one delegate call. The amounts differ a little from run to run."""
    return [
        block(
            events_of(run),
            span("DELEGATE_CALL", start, start + 7 * MS, 0),
            execute(start, start + 7 * MS),
        )
        for run, start in enumerate(range(50 * MS, (50 + 10 * count) * MS, 10 * MS))
    ]


def vulkan(linear_ns=400_000):
    def events(run):
        shaders = [("linear_vec_half", linear_ns), ("binary_add_half", 30_000)] * 12
        for number, (shader, time_ns) in enumerate([*shaders, ("softmax_half", 900_000)]):
            name = json.dumps(
                {"operator": {"name": "aten.op"}, "kernel_name": shader, "dispatch_id": number}
            )
            yield delegate(name, GPU_EPOCH + number * MS, GPU_EPOCH + number * MS + time_ns + run)

    return runs(lambda run: list(events(run)))


def qnn(convolution=600_000):
    """A node's number changes between exports."""
    amounts = {
        "Number of HVX threads used (count)": 4,
        "RPC (execute) time (us)": 1600,
        "Accelerator (execute) time (cycles)": convolution + 400_000,
        f"aten_convolution_default:OpId_{convolution // 10_000} (cycles)": convolution,
        "aten_convolution_default_1:OpId_25 (cycles)": 300_000,
        "aten_relu_default:OpId_31 (cycles)": 100_000,
    }
    return runs(lambda run: [delegate(name, 0, amount) for name, amount in amounts.items()])


def foreign(*arguments):
    return {row["operator"]: row for row in etfast_json(*arguments)["foreign_clock"]}


def test_vulkans_dispatches_are_grouped_by_shader(write):
    dump = write(*vulkan())
    rows = foreign("report", dump)
    assert [(name, row["calls_per_run"], row["unit"]) for name, row in rows.items()] == [
        ("linear_vec_half", 12, "ns"),
        ("softmax_half", 1, "ns"),
        ("binary_add_half", 12, "ns"),
    ]
    assert [row["per_run_us"] for row in rows.values()] == pytest.approx([4800, 900, 360], rel=1e-3)
    assert rows["linear_vec_half"]["p90_us"] == pytest.approx(400, rel=1e-3)
    assert rows["softmax_half"]["share_percent"] == pytest.approx(100 * 900 / 6060, rel=1e-3)
    assert list(foreign("report", dump, "--sort", "name", "--top", 2)) == [
        "binary_add_half",
        "linear_vec_half",
    ]
    assert "and 2 more" in etfast("report", dump, "--top", 1).stdout
    assert len(etfast_json("report", dump, "--by", "instruction")["foreign_clock"]) == 25


def test_qnns_totals_stand_apart_from_its_nodes(write):
    dump = write(*qnn())
    rows = foreign("report", dump)
    figures = [
        (
            row["unit"],
            row["foreign_per_run"],
            row["per_run_us"],
            row["share_percent"],
            row["is_total"],
        )
        for row in rows.values()
    ]
    assert figures == [
        ("cycles", 600_000, None, 60, False),
        ("cycles", 300_000, None, 30, False),
        ("cycles", 100_000, None, 10, False),
        ("count", 4, None, None, True),
        ("cycles", 1_000_000, None, None, True),
        ("us", 1600, 1600, None, True),
    ]
    nodes, totals = etfast("report", dump, "--verbose").stdout.split("its totals")
    assert ("600,000 cycles" in nodes, "RPC" in nodes, "1.60 ms" in totals) == (True, False, True)


def test_core_mls_times_are_estimates_with_a_compute_unit(write):
    def events(run):
        unit = json.dumps({"preferredComputeUnit": "NE"}).encode()
        convolutions = [
            delegate(f"var_{n}:ios17.conv", GPU_EPOCH, GPU_EPOCH + 200_000, 0, unit)
            for n in range(5)
        ]
        return [*convolutions, delegate("linear_0:ios17.linear", GPU_EPOCH, GPU_EPOCH + 500_000)]

    dump = write(*runs(events))
    keys = ("operator", "calls_per_run", "per_run_us", "is_estimate", "compute_unit")
    assert [tuple(map(row.get, keys)) for row in foreign("report", dump).values()] == [
        ("conv", 5, 1000, True, "NE"),
        ("linear", 1, 500, True, None),
    ]
    assert "conv (estimated)" in etfast("report", dump).stdout


def test_nxps_ids_stay_apart_by_partition(write):
    run = block(
        delegate(1, 1000, 301_000, 0, [5]),
        span("DELEGATE_CALL", 10 * MS, 11 * MS, 0),
        delegate(1, 711_000, 731_000, 2, [0]),
        span("DELEGATE_CALL", 11 * MS, 12 * MS, 2),
        execute(10 * MS, 12 * MS),
    )
    rows = etfast_json("report", write(run, run))["foreign_clock"]
    assert [
        (row["name"], row["instruction"], row["foreign_ticks"], row["unit"], row["total_us"])
        for row in rows
    ] == [
        ("1", 0, 600_000, "ticks", None),
        ("1", 2, 40_000, "ticks", None),
    ]


def test_an_unknown_unit_gets_no_time_and_no_share(write):
    (row,) = foreign(
        "report", write(*runs(lambda run: [delegate("step", GPU_EPOCH, GPU_EPOCH + 70)]))
    ).values()
    assert (row["unit"], row["foreign_per_run"], row["per_run_us"], row["share_percent"]) == (
        None,
        70,
        None,
        None,
    )


@pytest.mark.parametrize(
    ("before", "after", "name", "percent", "change_us"),
    [
        (vulkan(), vulkan(600_000), "linear_vec_half", 50, pytest.approx(2400)),
        (qnn(), qnn(1_200_000), "aten_convolution_default", 100, None),
    ],
    ids=["vulkan", "qnn"],
)
def test_diff_compares_them(before, after, name, percent, change_us, write):
    command = ("diff", write(*before, name="before"), write(*after, name="after"))
    rows = foreign(*command)
    assert (rows[name]["change_percent"], rows[name]["change_us"]) == (
        pytest.approx(percent, rel=1e-3),
        change_us,
    )
    assert [key for key, row in rows.items() if row["significant"] and not row["is_total"]] == [
        name
    ]
    assert name in etfast(*command).stdout


def test_qnns_nodes_lead_to_layers_and_a_silent_export_gets_a_note(write, tmp_path):
    """The record is of a real export, whose delegate is renamed."""
    module = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.Conv2d(4, 4, 3))
    pte = save(tmp_path / "m.pte", graph(module, torch.rand(1, 3, 8, 8)), record=True)
    pte.write_bytes(
        pte.read_bytes().replace(b"\x0e\0\0\0XnnpackBackend", b"\x0a\0\0\0QnnBackend\0\0\0\0")
    )
    record = tmp_path / "qnn.etrecord"
    with zipfile.ZipFile(pte.with_suffix(".etrecord")) as old, zipfile.ZipFile(record, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"XnnpackBackend"', b'"QnnBackend"'))
    flags = ("--pte", pte, "--etrecord", record, "--by", "module")
    rows = foreign("report", write(*qnn()), *flags)
    cycles = {name: row["foreign_per_run"] for name, row in rows.items() if not row["is_total"]}
    assert cycles == {"0": 600_000, "2": 300_000, "1": 100_000}
    assert "no_qnn_events" not in notes("report", write(*qnn()), *flags)
    assert "profile_level=2" in notes("report", write(*runs(lambda _: [])), *flags)["no_qnn_events"]


def test_the_timeline_draws_qnns_totals_apart_and_in_their_own_unit(write):
    events = json.loads(etfast("trace", write(qnn()[0])).stdout)["traceEvents"]
    slices = {one["name"].split(":")[0]: one for one in events if one["ph"] == "X"}
    total, node = slices["RPC (execute) time (us)"], slices["aten_convolution_default"]
    assert (total["dur"], total["tid"] != node["tid"]) == (1600, True)
    assert total["ts"] == node["ts"] == slices["DELEGATE_CALL"]["ts"]
