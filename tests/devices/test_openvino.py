"""A backend that the runner does not link, on the real OpenVINO."""

import sys
from unittest import mock

import pytest
import torch
from executorch.exir import to_edge_transform_and_lower
from executorch.exir.backend.compile_spec_schema import CompileSpec

from tests.models.export import Cnn
from tests.support.exports import graph, save
from tests.support.programs import etfast, etfast_json


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    # The package also imports its quantizer, which needs NNCF and is not used here.
    sys.modules["executorch.backends.openvino.quantizer.quantizer"] = mock.Mock()
    sys.modules["openvino_telemetry"] = None  # It would report to its makers.
    from executorch.backends.openvino.partitioner import OpenvinoPartitioner

    folder, program = (
        tmp_path_factory.mktemp("openvino"),
        graph(Cnn().eval(), torch.rand(1, 3, 16, 16)),
    )
    plain = save(folder / "plain.pte", program, xnnpack=False)
    partitioner = OpenvinoPartitioner([CompileSpec("device", b"CPU")])
    lowered = to_edge_transform_and_lower(program, partitioner=[partitioner]).to_executorch()
    (folder / "openvino.pte").write_bytes(lowered.buffer)
    return plain, folder / "openvino.pte"


def test_it_loads_by_itself_and_gives_the_right_outputs(models):
    env = {"ETFAST_PYTHON": sys.executable}
    assert "OpenvinoBackend" in etfast("run", models[1], env=env).stdout
    assert etfast_json("diff", *models, "--seconds", 0.1, env=env)["outputs"][0]["snr_db"] > 30


@pytest.mark.parametrize(
    ("backend", "words"),
    [
        (b"OpenvinoBackend", "libopenvino_c.so"),
        (b"QnnBackend", "libQnnHtp.so"),
        (b"CoreMLBackend", "needs CoreMLBackend, which ExecuTorch's wheel for this system"),
        (b"MLXBackend", "needs MLXBackend, which"),
    ],
)
def test_a_missing_library_is_named(backend, words, models, tmp_path):
    name = bytes([len(backend), 0, 0, 0]) + backend.ljust(15, b"\0")
    (tmp_path / "m.pte").write_bytes(
        models[1].read_bytes().replace(b"\x0f\0\0\0OpenvinoBackend", name)
    )
    env = {"OPENVINO_LIB_PATH": tmp_path / "missing.so", "QNN_SDK_ROOT": tmp_path}
    assert words in etfast("run", tmp_path / "m.pte", env=env, status=2).stderr
