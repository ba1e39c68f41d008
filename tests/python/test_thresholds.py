"""Each threshold of the report, the diff and the rules, from both sides, on scripted times."""

import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner

from tests.support.dumps import MS, block, delegate, execute, kernel, span, timed_runs
from tests.support.exports import Net, graph, save
from tests.support.faults import Function, lower
from tests.support.programs import etfast, etfast_json

US = 1000


def runs_of(*times):
    return timed_runs([[("add.out", int(time))] for time in times])


def rules(*arguments):
    return [one["rule"] for one in etfast_json("report", *arguments)["findings"]]


@pytest.mark.parametrize(
    ("usual", "slow", "stalls"),
    [(MS, 2.9 * MS, 0), (MS, 3.1 * MS, 1), (10 * US, 109 * US, 0), (10 * US, 111 * US, 1)],
)
def test_a_stall_takes_three_times_the_median_and_100_us_more(usual, slow, stalls, write):
    summary = etfast_json("report", write(*runs_of(*[usual] * 9, slow)))["summary"]
    assert (summary["stalled_runs"], summary["typical_runs"]) == (stalls, 10 - stalls)


@pytest.mark.parametrize(("count", "clusters"), [(4, None), (5, [20, 5])])
def test_a_cluster_takes_five_runs(count, clusters, write):
    found = etfast_json("report", write(*runs_of(*[MS] * 20, *[9 * MS] * count)))["summary"]
    assert (found["clusters"] and [one["runs"] for one in found["clusters"]]) == clusters


@pytest.mark.parametrize(
    ("percent", "verdict"),
    [(1.9, "unchanged"), (2.1, "slower"), (-1.9, "unchanged"), (-2.1, "faster")],
)
def test_a_change_under_two_percent_is_none(percent, verdict, write):
    before = write(*runs_of(*[MS] * 20), name="before")
    diff = etfast_json("diff", before, write(*runs_of(*[MS * (1 + percent / 100)] * 20)))
    assert [diff["summary"]["verdict"], diff["rows"][0]["verdict"]] == [verdict] * 2


@pytest.mark.parametrize(("percent", "status"), [(4.9, 0), (5.1, 1), (-50, 0)])
def test_the_gate_fails_above_its_limit(percent, status, write):
    before = write(*runs_of(*[MS] * 20), name="before")
    after = write(*runs_of(*[MS * (1 + percent / 100)] * 20))
    etfast("diff", before, after, "--fail-above", 5, status=status)


@pytest.mark.parametrize(("count", "verdict"), [(2, "unknown"), (3, "slower")])
def test_a_verdict_takes_three_runs_a_side(count, verdict, write):
    before, after = write(*runs_of(*[MS] * count), name="a"), write(*runs_of(*[2 * MS] * count))
    assert etfast_json("diff", before, after)["summary"]["verdict"] == verdict


# By SciPy, the Mann-Whitney test gives these two shifts p-values of 0.0106 and 0.0033.
@pytest.mark.parametrize(("shift", "verdict"), [(5.25, "unknown"), (6.25, "slower")])
def test_overlapping_runs_differ_at_a_p_value_of_one_percent(shift, verdict, write):
    before = write(*runs_of(*(MS + 10 * US * i for i in range(20))), name="before")
    after = write(*runs_of(*(MS + 10 * US * (i + shift) for i in range(20))))
    assert etfast_json("diff", before, after)["summary"]["verdict"] == verdict


@pytest.mark.parametrize(
    ("milliseconds", "is_unstable"),
    [
        ([10] * 50 + [63] * 2 + [10] * 48, False),  # The stalls cost 9.6% of the time.
        ([10] * 50 + [68] * 2 + [10] * 48, True),  # 10.4%
        ([10] * 50 + [900] + [10] * 49, False),
        ([100] * 10 + [114] * 5, False),
        ([100] * 10 + [116] * 5, True),
        ([100] * 9 + [150] * 5, False),  # A third has under five runs.
    ],
)
def test_unstable(milliseconds, is_unstable, write):
    assert (
        rules(write(*runs_of(*(time * MS for time in milliseconds)))) == ["unstable"] * is_unstable
    )


@pytest.mark.parametrize(
    ("adds", "floats", "percent", "is_found"),
    [(32, 85, 26, True), (31, 85, 26, False), (32, 86, 26, False), (32, 85, 24, False)],
)
def test_framework_bound(adds, floats, percent, is_found, write, tmp_path):
    """Each addition touches three tensors, which may have 1 KiB together."""

    def forward(x):
        total = x + x
        for _ in range(adds - 1):
            total = total + x
        return total.repeat(100)

    path = tmp_path / "model.pte"
    path.write_bytes(lower(Function(forward), torch.ones(floats)))
    run = [("add.out", percent * US)] * adds + [("repeat.out", (100 - percent) * adds * US)]
    assert rules(write(*timed_runs([run])), "--pte", path) == ["framework_bound"] * is_found


def one_product(folder, write, layer, rows, product_us):
    """The arguments of a report on a run of 100 us, in which XNNPACK has one linear layer."""
    path = folder / "model.pte"
    path.write_bytes(lower(layer, torch.ones(rows, layer.in_features), XnnpackPartitioner()))
    product = delegate("Fully Connected (NC, F32) GEMM #1", 0, product_us * US)
    dump = write(block(product, span("DELEGATE_CALL", 0, 100 * US, 0), execute(0, 100 * US)))
    return dump, "--pte", path


@pytest.mark.parametrize(
    ("outputs", "rows", "is_found"), [(128, 8, True), (127, 1, False), (128, 9, False)]
)
def test_weight_bound(outputs, rows, is_found, write, tmp_path):
    """It takes 64 KiB of weights, and at most 4 flops for each of their bytes."""
    layer = torch.nn.Linear(128, outputs, bias=False)
    assert rules(*one_product(tmp_path, write, layer, rows, 90)) == ["weight_bound"] * is_found


@pytest.mark.parametrize(
    ("rows", "percent", "is_found"), [(1001, 26, True), (999, 26, False), (1001, 24, False)]
)
def test_compute_bound(rows, percent, is_found, write, tmp_path):
    """It takes 20 million flops, and a quarter of the run."""
    arguments = one_product(tmp_path, write, torch.nn.Linear(100, 100, bias=False), rows, percent)
    assert rules(*arguments) == ["compute_bound"] * is_found


@pytest.mark.parametrize(("product_us", "has_rate"), [(5, False), (6, True)])
def test_an_xnnpack_operator_gets_a_rate_above_5_us(product_us, has_rate, write, tmp_path):
    arguments = one_product(tmp_path, write, torch.nn.Linear(8, 8), 1, product_us)
    (row,) = (one for one in etfast_json("report", *arguments)["rows"] if one["kind"] == "inner")
    assert (row["gflop_per_s"] is not None) == has_rate


def test_a_bound_is_oversized_at_four_times_the_input(tmp_path):
    dynamic = ({0: torch.export.Dim("rows", max=4096)},)
    program = graph(Net(lambda _, x: x.tanh()), torch.rand(4, 64), dynamic=dynamic)
    path = save(tmp_path / "model.pte", program)
    for rows, is_found in ((1024, True), (1025, False)):
        findings = etfast_json("run", path, "--runs", 2, "--shape", f"{rows},64")["findings"]
        assert ("oversized_bound" in {one["rule"] for one in findings}) == is_found


def test_a_finding_takes_two_percent_of_a_run(write, tmp_path):
    path, constant = tmp_path / "model.pte", torch.rand(8)
    path.write_bytes(lower(Function(lambda x: x + constant.sin()), torch.ones(8)))
    for sine, found in ((19, []), (21, ["constant_work"])):
        run = block(
            kernel("sin.out", 0, sine, 0), kernel("add.out", sine, 1000, 1), execute(0, 1000)
        )
        assert rules(write(run), "--pte", path) == found


@pytest.mark.parametrize(("operators", "verdict"), [(2, "slower"), (4, "unknown")])
def test_the_operators_share_the_chance_of_error(operators, verdict, write):
    def dump(shift, name):
        others = [(f"other{i}.out", MS) for i in range(operators - 1)]
        runs = [[("add.out", int(MS + 10 * US * (i + shift))), *others] for i in range(20)]
        return write(*timed_runs(runs), name=name)

    rows = etfast_json("diff", dump(0, "before"), dump(6.25, "after"))["rows"]
    assert [row["verdict"] for row in rows if row["operator"] == "add.out"] == [verdict]


def test_the_gate_goes_by_the_group_that_rose_most(write):
    def dump(name, **times):
        groups = [timed_runs([[("add.out", time)]] * 5, label) for label, time in times.items()]
        return write(*(run for group in groups for run in group), name=name)

    before, after = dump("a", x=MS, y=MS, z=MS), dump("b", x=1030 * US, y=2 * MS, z=1040 * US)
    assert (
        etfast_json("diff", before, after, "--fail-above", 5, status=1)["summary"]["label"] == "y"
    )


def test_an_operator_after_the_last_delegate_call_splits_nothing(write, tmp_path):
    path, layers = tmp_path / "model.pte", (torch.nn.Linear(8, 8), Function(lambda x: x**3))
    path.write_bytes(lower(torch.nn.Sequential(*layers), torch.ones(1, 8), XnnpackPartitioner()))
    run = block(
        span("DELEGATE_CALL", 0, US, 0), kernel("pow.out", US, 9 * US, 1), execute(0, 9 * US)
    )
    assert rules(write(run), "--pte", path) == []
