"""`run` takes the models that people export, and the inputs as people save them."""

import signal
import subprocess
import time

import numpy
import pytest
import torch
from torch import nn

import etfast as package
from tests.support.exports import Net, convolutions, graph, save, with_record
from tests.support.models import model
from tests.support.programs import DEMO_MODEL, ETFAST, ROOT, etfast, etfast_json


def output_of(pte, folder, *flags):
    dump, buffer = folder / "run.etdp", folder / "run.bin"
    etfast("run", pte, *flags, "--tensors", buffer, "-o", dump)
    etfast("tensors", dump, "--buffer", buffer, "--save", folder / "saved")
    return [numpy.load(path) for path in sorted((folder / "saved").glob("*_output.npy"))]


def decoder():
    def forward(net, tokens, positions):
        net.cache.index_copy_(0, positions, net.embed(tokens)[0])
        return net.cache.sum(1)

    return Net(forward, embed=nn.Embedding(100, 8).requires_grad_(False), cache=torch.zeros(64, 8))


def tokens(count):
    return torch.ones(1, count, dtype=torch.long), torch.arange(count)


def test_an_unplanned_output_gets_memory(tmp_path):
    network, image = convolutions(3, 8), torch.rand(1, 3, 8, 8)
    pte = save(tmp_path / "m.pte", graph(network, image), alloc_graph_output=False)
    numpy.save(tmp_path / "x.npy", image.numpy())
    (found,) = output_of(pte, tmp_path, "--input", tmp_path / "x.npy")
    assert found == pytest.approx(network(image).detach().numpy(), abs=1e-5)


def test_unplanned_state_gets_memory(tmp_path):
    network = decoder()
    options = {"xnnpack": False, "alloc_mutable_buffers": False}
    pte = save(tmp_path / "m.pte", graph(network, *tokens(1)), **options)
    assert output_of(pte, tmp_path)[-1][1] == pytest.approx(network.embed.weight[1].sum().item())


def test_prefill_and_decode_make_one_generation_of_varied_tokens(tmp_path):
    network, length = decoder(), torch.export.Dim("n", min=2, max=16)
    methods = {
        "prefill": graph(network, *tokens(8), dynamic=({1: length}, {0: length})),
        "decode": graph(network, *tokens(1)),
    }
    options = {"constants": {"get_max_seq_len": 64}, "share_mutable_buffers": True}
    pte = save(tmp_path / "m.pte", methods, xnnpack=False, **options)
    sizes = ("--prompt-tokens", 10, "--new-tokens", 4)
    report = etfast_json("run", pte, *sizes, "--runs", 2)
    assert [(one["method"], one["runs"]) for one in report["labels"]] == [
        ("prefill", 2),
        ("decode", 6),
    ]
    (figures,) = report["llm"]
    assert (figures["generations"], figures["prompt_tokens"]) == (2, 10)
    assert "executorch_kernels" in report["context"]["blas"]
    # The last step sees what the other method has put into the cache.
    sums = output_of(pte, tmp_path, *sizes)[-1]
    assert (numpy.count_nonzero(sums), len(set(sums[:13])) > 9) == (13, True)
    assert (output_of(pte, tmp_path, *sizes)[-1] == sums).all()


def test_the_default_runs_have_a_time_budget():
    slow, budget = ("run", DEMO_MODEL, "--interval", "50ms"), {"ETFAST_TEST_SECONDS": 0.1}
    assert etfast_json(*slow, env=budget)["summary"]["runs"] < 6
    assert "--runs N or --seconds N" in etfast(*slow, env=budget).stderr
    assert etfast_json(*slow, "--runs", 6, env=budget)["summary"]["runs"] == 6


def test_ctrl_c_in_the_warm_up_keeps_what_was_timed():
    words = [ETFAST, "run", DEMO_MODEL, "--warmup", "1000000000"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        time.sleep(1.5)
        process.send_signal(signal.SIGINT)
        text = process.communicate(timeout=60)[0]
    assert (process.returncode, "latency        p50" in text, "warm-up" in text) == (
        130,
        True,
        True,
    )


def test_a_failing_model_is_reported_with_its_operator_layer_and_line(tmp_path):
    network = Net(lambda net, ids: net.table(ids + 50), table=nn.Embedding(10, 4))
    pte = save(tmp_path / "m.pte", graph(network, tokens(2)[0]), record=True, xnnpack=False)
    message = etfast("run", *with_record(pte), status=2).stderr
    assert "aten::embedding.out, in the layer table, at tests/" in message
    assert "--input" not in message
    assert "m.pte failed" in etfast("diff", DEMO_MODEL, pte, status=2).stderr


@pytest.fixture(scope="module")
def doubling(tmp_path_factory):
    network = Net(lambda _, x, counts: (x + x, counts + counts))
    example = (torch.rand(1, 2, 3), torch.ones(2, dtype=torch.long))
    return save(tmp_path_factory.mktemp("m") / "m.pte", graph(network, *example), xnnpack=False)


VALUES, COUNTS = numpy.arange(6).reshape(1, 2, 3) / 4, numpy.array([3, -4])


@pytest.mark.parametrize(
    ("x", "counts"),
    [
        (VALUES, COUNTS.astype("int32")),
        (VALUES.astype(">f4"), COUNTS.astype(">i8")),
        (VALUES[0].astype("float16"), COUNTS.astype("float64")),
        (numpy.asfortranarray(VALUES[0]), COUNTS[None].astype("int8")),
    ],
)
@pytest.mark.parametrize("archive", [None, numpy.savez, numpy.savez_compressed])
def test_inputs_are_converted_where_nothing_is_lost(x, counts, archive, doubling, tmp_path):
    if archive:
        archive(tmp_path / "both.npz", x=x, counts=counts)
    else:
        numpy.save(tmp_path / "0.npy", x)
        numpy.save(tmp_path / "1.npy", counts)
    flags = [f"--input={path}" for path in sorted(tmp_path.glob("*.np?"))]
    first, second = output_of(doubling, tmp_path, *flags)
    assert (first.tolist(), second.tolist()) == ((2 * VALUES).tolist(), [6, -8])


@pytest.mark.parametrize(
    ("x", "counts", "cause"),
    [
        (VALUES, COUNTS + 0.5, "value 3.5, which the input's int64 cannot hold"),
        (VALUES * 1e300, COUNTS, "float32 cannot hold"),
        (VALUES[0].T, COUNTS, "has the shape [3,2]"),
    ],
)
def test_an_input_that_would_lose_values_is_refused(x, counts, cause, doubling, tmp_path):
    numpy.savez(tmp_path / "both.npz", x, counts)
    assert cause in etfast("run", doubling, "--input", tmp_path / "both.npz", status=2).stderr


def test_each_side_of_a_diff_gets_the_input_in_its_own_dtype(tmp_path):
    network, x = nn.Linear(4, 4), torch.rand(1, 4)
    whole = save(tmp_path / "a.pte", graph(network, x))
    half = save(tmp_path / "b.pte", graph(network.half(), x.half()))
    numpy.save(tmp_path / "x.npy", x.numpy())
    diff = etfast_json("diff", whole, half, "--input", tmp_path / "x.npy", "--seconds", 0.001)
    assert diff["summary"]["after_runs"] > 0


@pytest.mark.parametrize("kind", ["PyTorch file", "ONNX model", ".ptd file", "Git LFS pointer"])
def test_a_file_of_another_kind_is_named_in_every_command(kind, tmp_path):
    path = tmp_path / "file"
    starts = {
        "ONNX model": b"\x08\x08\x12\x07pytorch\x1a\x052.1.0",
        ".ptd file": b"\x44\0\0\0FT01FH01",
        "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n",
    }
    if kind in starts:
        path.write_bytes(starts[kind] + b"\n" * 64)
    else:
        torch.save(torch.ones(2), path)
    commands = [(name, path) for name in ("run", "report", "memory", "kernels", "check", "trace")]
    commands += [("run", DEMO_MODEL, flag, path) for flag in ("--input", "--etrecord")]
    for words in [*commands, ("diff", path, path)]:
        assert kind in etfast(*words, status=2).stderr, words
    assert "is an ETDump" in etfast("run", ROOT / "tests/stored/v1.etdump", status=2).stderr


def test_python_neither_makes_up_a_missing_input_nor_overwrites_a_model(tmp_path):
    with pytest.raises(package.EtfastError, match=r"missing\.npy"):
        package.profile(model("mlp"), inputs="missing.npy")
    (tmp_path / "m.pte").write_bytes(DEMO_MODEL.read_bytes())
    with pytest.raises(package.EtfastError, match="would be lost"):
        package.profile(DEMO_MODEL, runs=1).to_html(tmp_path / "m.pte")
    assert (tmp_path / "m.pte").read_bytes() == DEMO_MODEL.read_bytes()
