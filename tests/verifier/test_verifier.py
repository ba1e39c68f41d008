"""Every dump that the other tests make, through FlatBuffers' own verifier."""

import struct
from pathlib import Path

import pytest

from tests.support.models import model
from tests.support.programs import BUILD, ROOT, SCHEMA, etfast, run


@pytest.fixture(scope="module")
def verifier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verifier")
    # Generated code must match the headers' version, so this takes Debian's flatc.
    for needed in ("/usr/bin/flatc", "/usr/include/flatbuffers/flatbuffers.h"):
        assert Path(needed).exists(), "apt-get install libflatbuffers-dev flatbuffers-compiler"
    run("/usr/bin/flatc", "--cpp", "--gen-all", "--scoped-enums", "-o", folder, SCHEMA)
    run("c++", "-O1", f"-I{folder}", ROOT / "tests/verifier/verify.cpp", "-o", folder / "verify")
    return folder / "verify"


def test_it_accepts_all_our_dumps(verifier, tmp_path):
    for program in ("c_tests", "adapter_tests"):
        run(BUILD / program, env={"ETFAST_TEST_DUMPS": tmp_path})
    run(BUILD / "replay", 200, tmp_path)
    for name in ("cnn", "transformer_xnnpack"):
        etfast(
            "run", model(name), "--tensors", tmp_path / "run.bin", "-o", tmp_path / f"{name}.etdp"
        )
    dumps = [path.name for path in tmp_path.glob("*.etdp") if "stock" not in path.name]
    assert len(dumps) > 10_000
    for first in range(0, len(dumps), 5000):
        run(verifier, *dumps[first : first + 5000], cwd=tmp_path)
    for name in dumps:
        (tmp_path / name).unlink()


def test_it_refuses_a_misaligned_dump(verifier, tmp_path):
    etfast("run", model("cnn"), "-o", tmp_path / "run.etdp")
    data = (tmp_path / "run.etdp").read_bytes()
    size, root = struct.unpack_from("<II", data)
    (tmp_path / "shifted.etdp").write_bytes(
        struct.pack("<II4s4x", size + 4, root + 4, b"ED00") + data[12:]
    )
    etfast("report", tmp_path / "shifted.etdp")
    run(verifier, tmp_path / "shifted.etdp", status=1)
