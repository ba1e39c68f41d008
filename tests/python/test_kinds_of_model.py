"""`etfast run` on all that users export."""

import zipfile

import numpy
import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.devtools import BundledProgram
from executorch.devtools.bundled_program.config import MethodTestCase, MethodTestSuite
from executorch.devtools.bundled_program.serialize import (
    serialize_from_bundled_program_to_flatbuffer,
)
from executorch.exir import ExecutorchBackendConfig, to_edge, to_edge_transform_and_lower
from executorch.exir.passes.external_constants_pass import delegate_external_constants_pass_unlifted

from tests.models.export import Mlp, Rows
from tests.support.models import model
from tests.support.programs import ROOT, SDK_FLAGS, SDK_LINK, decode, etfast, etfast_json, run


def groups(dump):
    labels = etfast_json("report", dump)["labels"]
    return [
        (one["method"], one["input_shapes"], one["runs"], one["detailed_runs"]) for one in labels
    ]


def output_of(path, folder, *options):
    files = ("--tensors", folder / "run.bin", "-o", folder / "run.etdp")
    etfast("run", path, *files, *options)
    rows = etfast_json("tensors", folder / "run.etdp", "--buffer", folder / "run.bin")["rows"]
    return rows[-1]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    shapes = {"x": {0: torch.export.Dim("rows", min=1, max=512)}}
    graph = torch.export.export(Rows(), (torch.ones(8, 16),), dynamic_shapes=shapes)
    program = to_edge(graph).to_executorch()
    inputs = (torch.full((3, 16), 20.0), torch.full((5, 16), -40.0))
    suite = MethodTestSuite("forward", [MethodTestCase((x,), (Rows()(x),)) for x in inputs])
    path = tmp_path_factory.mktemp("bundle") / "rows.bpte"
    path.write_bytes(serialize_from_bundled_program_to_flatbuffer(BundledProgram(program, [suite])))
    path.with_suffix(".pte").write_bytes(program.buffer)
    return path


def test_a_bundled_program_runs_on_its_own_inputs(bundle, tmp_path):
    for case, rows, mean in ((0, 3, 21), (1, 5, -41)):
        assert output_of(bundle, tmp_path, *["--test-case", 1] * case)["mean"] == mean
        assert groups(tmp_path / "run.etdp") == [("forward", [[rows, 16]], 1, 1)]
        assert decode(tmp_path / "run.etdp")[0]["run_data"][-1]["bundled_input_index"] == case
    assert "has 2 test cases" in etfast("run", bundle, "--test-case", 2, status=2).stderr


def test_a_bundled_program_serves_wherever_its_model_does(bundle, tmp_path):
    plain, dump = bundle.with_suffix(".pte"), tmp_path / "run.etdp"
    etfast("run", plain, "-o", dump)
    for command in (("report", dump, "--by", "instruction", "--pte"), ("kernels",)):
        results = [etfast(*command, path) for path in (bundle, plain)]
        assert (results[0].stdout, results[0].stderr) == (results[1].stdout, "")
    quick = ("--runs", 3, "--seconds", 0.01)
    assert etfast_json("diff", bundle, bundle, *quick)["summary"]["input_shapes"] == [[3, 16]]
    (tmp_path / "cut.bpte").write_bytes(bundle.read_bytes()[:300])
    assert "damaged or cut short" in etfast("run", tmp_path / "cut.bpte", status=2).stderr


def test_a_custom_operator_comes_from_its_library(tmp_path):
    library = torch.library.Library("mine", "DEF")
    library.define("triple(Tensor x) -> Tensor")
    library.define("triple.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)")
    library.impl("triple", lambda x: 3 * x, "CompositeExplicitAutograd")

    class Twice(torch.nn.Module):
        def forward(self, x):
            return torch.ops.mine.triple(torch.ops.mine.triple(x))

    path, source = tmp_path / "custom.pte", ROOT / "tests/cpp/custom_operator.cpp"
    path.write_bytes(to_edge(torch.export.export(Twice(), (torch.ones(4),))).to_executorch().buffer)
    (line,) = etfast("run", path, status=2).stderr.splitlines()
    assert line.count("mine::triple.out") == 1
    assert "--load-library" in line
    run(
        "c++",
        "-std=c++17",
        "-shared",
        "-fPIC",
        *SDK_FLAGS,
        source,
        *SDK_LINK,
        "-o",
        tmp_path / "mine.so",
    )
    numpy.save(tmp_path / "x.npy", numpy.full(4, 2, "float32"))
    options = ("--load-library", tmp_path / "mine.so", "--input", tmp_path / "x.npy")
    assert output_of(path, tmp_path, *options)["mean"] == 18
    etfast("diff", path, path, "--load-library", "mine.so", "--seconds", 0.01, cwd=tmp_path)
    assert "--load-library: " in etfast("run", path, "--load-library", __file__, status=2).stderr


@pytest.mark.parametrize("delegated", [False, True])
def test_weights_in_another_file_are_asked_for(delegated, tmp_path):
    example = (torch.rand(2, 8),)
    graph = torch.export.export(Mlp(), example)
    if delegated:
        module = graph.module()
        delegate_external_constants_pass_unlifted(module, lambda _: "weights")
        graph = torch.export.export(module, example)
    edge = to_edge_transform_and_lower(graph, partitioner=[XnnpackPartitioner()] * delegated)
    program = edge.to_executorch(ExecutorchBackendConfig(external_constants=not delegated))
    program.write_tensor_data_to_file(str(tmp_path))
    path, (weights,) = tmp_path / "model.pte", tmp_path.glob("*.ptd")
    path.write_bytes(program.buffer)
    assert "kept in another file; name it with --data" in etfast("run", path, status=2).stderr
    assert "forward [2,8]" in etfast("run", path, "--data", weights).stdout
    (tmp_path / "cut.ptd").write_bytes(weights.read_bytes()[:60])
    assert "cannot load" in etfast("run", path, "--data", tmp_path / "cut.ptd", status=2).stderr
    (tmp_path / "b.ptd").write_bytes(weights.read_bytes())
    both = (path.name, path.name, "--data", weights.name, "--data-after", "b.ptd", "--seconds", 0.1)
    assert etfast("diff", *both, cwd=tmp_path).stdout.endswith("run model.pte --data b.ptd\n")
    assert "is a .ptd file" in etfast("run", weights, status=2).stderr


def test_a_native_package_is_named_as_such(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.ptn", "w") as package:
        package.writestr("program.ptg", b"\0\0\0\0NPTG")
    for command in ("run", "kernels"):
        assert "is a .ptn package" in etfast(command, tmp_path / "model.ptn", status=2).stderr


def test_several_methods_or_all_and_their_shapes(tmp_path):
    path, dump = model("several_methods"), tmp_path / "run.etdp"
    etfast("run", path, "--all-methods", "--runs", 7, "--skip", 1, "-o", dump)
    assert sorted(groups(dump)) == [
        ("decode", [[512, 16]], 6, 3),
        ("embed", [[4]], 6, 3),
        ("encode", [[64, 64]], 6, 3),
    ]
    two = ("--method", "embed", "--method", "decode")
    etfast("run", path, *two, "--shape", 4, "--shape", "7x16", "--runs", 4, "-o", dump)
    assert groups(dump) == [("embed", [[4]], 4, 2), ("decode", [[7, 16]], 4, 2)]
    assert etfast("run", path, *two, "--tracer", "none").stdout.count("latency") == 2
    diff = etfast_json("diff", path, path, *two, "--runs", 3, "--seconds", 0.01)
    assert [one["method"] for one in diff["labels"]] == ["embed", "decode"]
    for shapes, cause in (
        ("4 513,16", "<=[512,16]"),
        ("3 7,16", "only a shape with <= is dynamic"),
        ("4", "--shape gave 1"),
        ("4 seven", "takes sizes such as"),
        ("4 -7,16", "takes sizes such as"),
    ):
        flags = [f"--shape={shape}" for shape in shapes.split()]
        assert cause in etfast("run", path, *two, *flags, status=2).stderr
