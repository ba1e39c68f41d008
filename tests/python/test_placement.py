"""XNNPACK's events, tied to the nodes of its graph and so to layers."""

import struct
import sys

import pytest

from tests.models import export, networks
from tests.support.dumps import block, delegate, execute, span
from tests.support.models import model, with_layers
from tests.support.placement import check_placement
from tests.support.programs import etfast, etfast_json, notes
from tests.support.scripts import LLM_RUNTIME


def inner_rows(*arguments):
    rows = etfast_json("report", *arguments, "--by", "instruction", "--sort", "order")["rows"]
    return [row for row in rows if row["kind"] == "inner"]


@pytest.mark.parametrize("precision", ["", "_int8"])
@pytest.mark.parametrize("name", ["resnet", "mobilenet"])
@pytest.mark.parametrize("tracer", ["etfast", "etdumpgen"])
def test_every_convolution_is_placed_in_its_own_layer(tracer, name, precision, tmp_path):
    exported = f"{name}{precision}_xnnpack"
    etfast("run", model(exported), "--runs", 6, "--tracer", tracer, "-o", tmp_path / "run")
    assert check_placement(export.build(name)[0], tmp_path / "run", *with_layers(exported)) == 1


@pytest.mark.parametrize("seed", range(export.RANDOM_NETWORKS))
def test_random_graphs(seed, tmp_path):
    etfast("run", model("random_networks"), "--method", f"seed{seed}", "-o", tmp_path / "run")
    check_placement(
        networks.random_network(seed), tmp_path / "run", *with_layers("random_networks")
    )


def test_a_quantized_llm_under_record(tmp_path):
    script = f"""{LLM_RUNTIME}
module = lib._load_for_executorch(sys.argv[1])
for position in range(4):
    module.forward([torch.ones(1, 1, dtype=torch.long), torch.tensor([position])])"""
    etfast(
        "record",
        "--profile-every",
        2,
        "-o",
        tmp_path / "run",
        sys.executable,
        "-c",
        script,
        model("llm"),
    )
    rows = inner_rows(tmp_path / "run", *with_layers("llm"))
    weights = {row["module"]: row["shapes"].split()[1] for row in rows if "Fully" in row["name"]}
    assert len(weights) == 15
    assert weights["output"] == "qbint4[512,128]"
    assert weights["layers.1.attention.wk"] == "qbint4[64,128]"
    assert weights["layers.0.feed_forward.w2"] == "qbint4[128,352]"
    assert all("<=[" in row["shapes"] for row in rows if row["module"] != "output")
    assert all(row["source"].rpartition("/")[0].endswith("models/llama") for row in rows)


def cnn_dump(write, names):
    """One run of cnn_xnnpack, with events of 10 us."""
    events = [
        delegate(name, 1000 + 10_000 * i, 11_000 + 10_000 * i) for i, name in enumerate(names)
    ]
    return write(block(events, span("DELEGATE_CALL", 1000, 200_000, 0), execute(0, 200_000)))


CONVOLUTION, POOL = "Convolution (NHWC, F32) IGEMM", "Max Pooling (NHWC, F32) #1"
CNN = ["Transpose (ND, X32) #1", f"{CONVOLUTION} #1", POOL, f"{CONVOLUTION} #2"]
CNN += ["Transpose (ND, X32) #2", "Static Reshape (NC) #1", "Fully Connected (NC, F32) GEMM #1"]


@pytest.mark.parametrize(
    ("names", "unplaced"),
    [
        (CNN, []),
        ([*CNN[:3], "Something New (NC) #1", *CNN[3:]], ["Something New (NC) #1"]),
        ([*CNN[:6], "Pack LH (X32) #1", CNN[6]], []),
        # Either the transpose or the reshape may have become this.
        ([*CNN[:4], "Copy (NC, X32) #1", CNN[6]], ["Copy (NC, X32) #1"]),
        # Nothing tells which convolution is missing, or is one too many.
        (CNN[2:], CNN[2:]),
        ([*CNN, f"{CONVOLUTION} #3"], [*CNN, f"{CONVOLUTION} #3"]),
    ],
)
def test_an_event_that_cannot_be_placed_for_sure_is_counted(names, unplaced, write):
    arguments = (cnn_dump(write, names), *with_layers("cnn_xnnpack"))
    rows = inner_rows(*arguments)
    assert {row["name"] for row in rows if not row["shapes"]} == set(unplaced)
    assert not any(row["module"] for row in rows if row["name"] in unplaced)
    summary = etfast_json("report", *arguments)["summary"]
    assert summary["delegate_unplaced_us"] == pytest.approx(10 * len(unplaced))
    assert ("unplaced_events" in notes("report", *arguments)) == bool(unplaced)


def test_shapes_need_only_the_model(write):
    rows = {
        row["name"]: row for row in inner_rows(cnn_dump(write, CNN), "--pte", model("cnn_xnnpack"))
    }
    assert rows[CNN[1]]["shapes"] == "float32[1,16,16,3] float32[8,3,3,3] float32[1,14,14,8]"
    assert rows[CNN[1]]["module"] is None


def with_a_later_node_type(data):
    """The first node whose tag says max pooling gets one that no schema has."""
    blob = data.index(b"XH00") - 4
    start = blob + struct.unpack_from("<I", data, blob + 10)[0]

    def follow(at):
        return at + struct.unpack_from("<I", data, at)[0]

    def field(table, number):
        vtable = table - struct.unpack_from("<i", data, table)[0]
        return table + struct.unpack_from("<H", data, vtable + 4 + 2 * number)[0]

    tag = field(follow(follow(field(follow(start), 1)) + 4 + 4 * 2), 0)
    assert data[tag] == 14
    return data[:tag] + b"\xf0" + data[tag + 1 :]


@pytest.mark.parametrize(
    ("change", "placed"),
    [(lambda data: data.replace(b"XN01", b"XN02"), 0), (with_a_later_node_type, 6)],
)
def test_a_graph_of_a_later_schema_loses_only_its_annotations(change, placed, write, tmp_path):
    dump = cnn_dump(write, CNN)
    (tmp_path / "later.pte").write_bytes(change(model("cnn_xnnpack").read_bytes()))
    before, after = (
        inner_rows(dump, "--pte", path) for path in (model("cnn_xnnpack"), tmp_path / "later.pte")
    )
    assert [row["total_us"] for row in before] == [row["total_us"] for row in after]
    assert all(
        new["shapes"] in (None, old["shapes"]) for old, new in zip(before, after, strict=True)
    )
    assert sum(row["shapes"] is not None for row in after) == placed
