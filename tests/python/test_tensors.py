"""etfast tensors, against PyTorch."""

import numpy
import pytest
import torch

from tests.support.dumps import block, execute, kernel, tensor
from tests.support.models import model
from tests.support.programs import etfast, etfast_json

DTYPES = {
    "BYTE": torch.uint8,
    "CHAR": torch.int8,
    "SHORT": torch.int16,
    "INT": torch.int32,
    "LONG": torch.int64,
    "HALF": torch.float16,
    "FLOAT": torch.float32,
    "DOUBLE": torch.float64,
    "BOOL": torch.bool,
    "BFLOAT16": torch.bfloat16,
    "FLOAT8E5M2": torch.float8_e5m2,
    "FLOAT8E4M3FN": torch.float8_e4m3fn,
    "FLOAT8E5M2FNUZ": torch.float8_e5m2fnuz,
    "FLOAT8E4M3FNUZ": torch.float8_e4m3fnuz,
    "UINT16": torch.uint16,
    "UINT32": torch.uint32,
    "UINT64": torch.uint64,
    # These count as their stored integers.
    "QINT8": torch.int8,
    "QUINT8": torch.uint8,
    "QINT32": torch.int32,
    "QUINT4X2": torch.uint8,
    "QUINT2X4": torch.uint8,
    "BITS16": torch.uint16,
}


@pytest.fixture
def logged(write, tmp_path):
    """Writes runs of tensors, one an instruction, and gives the command's first arguments."""

    def write_runs(*runs, dtype="FLOAT"):
        buffer, blocks = bytearray(b"?"), []
        for tensors in runs:
            events = []
            for i, one in enumerate(tensors):
                offset = (
                    len(buffer) + one.storage_offset() * one.element_size() if one.numel() else -1
                )
                events += [
                    tensor(i, dtype, one.shape, one.stride(), offset),
                    *kernel(f"op{i}", i, i + 1, i),
                ]
                buffer += (
                    torch.empty(0, dtype=torch.uint8).set_(one.untyped_storage()).numpy().tobytes()
                )
            blocks.append(block(events, execute(0, 99)))
        (tmp_path / "trace.bin").write_bytes(buffer)
        return "tensors", write(*blocks), "--buffer", tmp_path / "trace.bin"

    return write_runs


@pytest.mark.parametrize("name", DTYPES)
def test_statistics_and_saved_arrays_equal_pytorchs(name, logged, tmp_path):
    torch.manual_seed(0)
    dtype = DTYPES[name]
    raw = torch.randint(
        2 if dtype == torch.bool else 256, (2 * 6 * 20 * 30 * dtype.itemsize,), dtype=torch.uint8
    )
    whole = raw.view(dtype).reshape(2, 6, 20, 30)
    views = [
        whole,
        whole.permute(0, 3, 1, 2),
        whole[1, ::2, 3:9, ::7],
        whole[0, 0, 0].expand(4, 30),
        whole[1, 2, 3, 4],
        whole[:0],
    ]
    rows = etfast_json(*logged(views, dtype=name), "--save", tmp_path / "arrays")["rows"]
    for row, view, saved in zip(rows, views, sorted((tmp_path / "arrays").iterdir()), strict=True):
        exact = view.to(torch.float64)
        finite = exact[exact.isfinite()]
        assert (row["shape"], row["nan_count"], row["inf_count"]) == (
            list(view.shape),
            exact.isnan().sum(),
            exact.isinf().sum(),
        )
        numpy.testing.assert_array_equal(numpy.load(saved).astype("float64"), exact.numpy())
        if not len(finite):
            assert (row["min"], row["max"], row["mean"]) == (None, None, None)
            continue
        assert [row["min"], row["max"]] == pytest.approx(
            [finite.min().item(), finite.max().item()], rel=1e-11, abs=0
        )
        if finite.abs().sum().isfinite():
            assert row["mean"] == pytest.approx(
                finite.mean().item(), abs=1e-11 * finite.abs().max().item()
            )


@pytest.mark.parametrize("name", ["FLOAT", "DOUBLE", "HALF", "BFLOAT16", "FLOAT8E5M2"])
def test_the_first_nan_has_its_logical_index_and_the_inf_before_it(name, logged):
    def filled(special, *index):
        plain = torch.ones(2, 3, 40, 50)
        plain[index] = special
        return plain.to(DTYPES[name]).contiguous(memory_format=torch.channels_last)

    masked = [filled(-torch.inf, 0, 0, 0, 0)]
    failing = [
        filled(1, 0),
        filled(torch.inf, 1, 2, 39, 49),
        filled(torch.nan, 1, 0, 7, 9),
        filled(torch.nan, 0),
    ]
    found = etfast_json(*logged(masked, failing, dtype=name), "--first-nan", status=1)
    assert (found["run"], found["instruction"], found["operator"], found["index"]) == (
        1,
        2,
        "op2",
        [1, 0, 7, 9],
    )
    assert [found["first_inf"][key] for key in ("run", "instruction", "index")] == [
        1,
        1,
        [1, 2, 39, 49],
    ]
    assert not etfast_json(*logged(masked, dtype=name), "--first-nan")["found"]


def test_a_missing_or_short_buffer_is_an_error(logged):
    command = logged([torch.ones(8)])
    assert "--buffer" in etfast(*command[:2], status=2).stderr
    assert "is an ETDump" in etfast(*command[:3], command[1], status=2).stderr
    command[3].write_bytes(command[3].read_bytes()[:-1])
    assert "ends at byte 33, and the buffer has 32" in etfast(*command, status=2).stderr


def capture(folder, name, *options):
    dump, buffer = folder / f"{name}.etdp", folder / f"{name}.bin"
    etfast("run", model(name), "--tensors", buffer, "-o", dump, *options)
    return dump, buffer


def test_a_planted_nan_is_traced_to_its_operator(tmp_path):
    dump, buffer = capture(tmp_path, "mlp_poisoned")
    found = etfast_json("tensors", dump, "--buffer", buffer, "--first-nan", status=1)
    assert (found["run"], found["operator"], found["index"], found["first_inf"]) == (
        0,
        "sqrt.out",
        [0, 5],
        None,
    )


def test_a_half_precision_model_is_compared_with_its_twin(tmp_path):
    sides = [capture(tmp_path, name) for name in ("mlp", "mlp_fp16")]
    for i, (dump, buffer) in enumerate(sides):
        etfast("tensors", dump, "--buffer", buffer, "--save", tmp_path / str(i))
    command = (
        "tensors",
        sides[0][0],
        "--buffer",
        sides[0][1],
        "--against",
        sides[1][0],
        "--other-buffer",
        sides[1][1],
    )
    result = etfast_json(*command, "--tolerance", 0.01)
    a, b = (
        numpy.load(next((tmp_path / side).glob("*output.npy"))).astype("float64").ravel()
        for side in "01"
    )
    expected = [
        abs(a - b).max(),
        ((a - b) ** 2).mean(),
        10 * numpy.log10((a @ a) / ((a - b) @ (a - b))),
        a @ b / numpy.sqrt((a @ a) * (b @ b)),
    ]
    assert [
        result["rows"][-1][key] for key in ("max_error", "mse", "snr_db", "cosine")
    ] == pytest.approx(expected)
    assert len(result["rows"]) >= 6
    assert (
        etfast_json(*command, "--tolerance", 1e-7, status=1)["first_past_tolerance"]
        == result["rows"][0]
    )


def test_the_runners_filters_choose_tensors(tmp_path):
    dump, buffer = capture(
        tmp_path,
        "mlp",
        "--runs",
        4,
        "--profile-every",
        1,
        "--capture-ops",
        "addmm*|sqrt.out",
        "--capture-instructions",
        "2-",
        "--capture-runs",
        2,
    )
    rows = etfast_json("tensors", dump, "--buffer", buffer)["rows"]
    assert [(row["run"], row["operator"]) for row in rows] == [
        (2, "sqrt.out"),
        (2, "addmm.out"),
        (2, "(output)"),
    ]
    assert buffer.stat().st_size == 4 * (32 + 8 + 8)


def test_a_tensor_of_an_unknown_dtype_is_not_taken_for_clean(write, tmp_path):
    (tmp_path / "buffer").write_bytes(bytes(16))
    dump = write(block(tensor(0, 40, [4], [1], 0), tensor(0, "FLOAT", [4], [1], 0), execute(0, 1)))
    result = etfast("tensors", dump, "--buffer", tmp_path / "buffer", "--first-nan")
    assert "no overflow in 1 tensor" in result.stdout
    assert "does not know" in result.stdout
