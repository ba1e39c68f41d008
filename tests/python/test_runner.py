"""etfast run."""

import numpy
import pytest

from tests.support.models import model, with_layers
from tests.support.programs import BUILD, DEMO_MODEL, etfast, etfast_json, run


def test_it_samples_every_second_run_and_prints_the_report(tmp_path):
    output = etfast(
        "run", DEMO_MODEL, "--runs", 10, "--compare", "--top", 0, "-o", tmp_path / "run.etdp"
    ).stdout
    assert all(
        text in output
        for text in ("no tracer", "ETDumpGen", "10 runs, 5 with operator detail", "aten::addmm.out")
    )
    assert etfast_json("report", tmp_path / "run.etdp")["tick_hz"] == 10**9
    assert etfast("run", DEMO_MODEL, "--tracer", "none").stdout.startswith("latency")


def test_inputs_are_repeatable_and_files_give_the_same_in_any_layout(tmp_path):
    def tensors(*options):
        etfast("run", model("mlp"), "--tensors", tmp_path / "run.bin", *options)
        return (tmp_path / "run.bin").read_bytes()

    x = numpy.arange(16, dtype="float32").reshape(2, 8)
    x.tofile(tmp_path / "x.raw")
    numpy.save(tmp_path / "c.npy", x)
    numpy.save(tmp_path / "f.npy", numpy.asfortranarray(x))
    from_files = {tensors("--input", tmp_path / name) for name in ("x.raw", "c.npy", "f.npy")}
    assert len(from_files) == 1
    assert tensors() == tensors("--warmup", 0) != from_files.pop()
    for array, cause in (
        (x.astype("complex64"), "is float32"),
        (x.T, "shape [8,2]"),
        (x[:1], "has the shape [1,8], and the input has [2,8]"),
    ):
        numpy.save(tmp_path / "bad.npy", array)
        assert (
            cause in etfast("run", model("mlp"), "--input", tmp_path / "bad.npy", status=2).stderr
        )
    whole = (tmp_path / "c.npy").read_bytes()
    for size, cause in (
        (30, "header is damaged"),
        (-4, "promises 64 bytes of data, and it has 60"),
    ):
        (tmp_path / "cut.npy").write_bytes(whole[:size])
        assert (
            cause in etfast("run", model("mlp"), "--input", tmp_path / "cut.npy", status=2).stderr
        )


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda data: b"not a model", (), "not an ExecuTorch model"),
        (lambda data: data[:5000], (), "cut short"),
        (lambda data: data[:-5000], (), "cannot load"),
        (lambda data: data.replace(b"aten::gelu", b"aten::nope"), (), "a kernel is missing"),
        (bytes, ("--method", "decode"), "choose one with --method: forward"),
        (bytes, ("-o", "no/such/folder.etdp"), "cannot write no/such/folder.etdp"),
        (bytes, ("-o", "model.pte"), "also an input"),
        (bytes, ("--tensors", "/dev/full"), "No space"),
        (bytes, ("--profile-every", 0), "from 1 up"),
        (bytes, ("--skip", 50), "leaves none"),
        (bytes, ("--input", "missing.npy", "--log", "run.log"), "cannot open"),
        (bytes, ("--keep-slower-than", 5), "unit"),
        (bytes, ("--tracer", "etdumpgen", "--keep-last", 1), "needs --tracer etfast"),
    ],
)
def test_bad_input_gets_its_cause_and_exit_2(change, options, cause, tmp_path):
    (tmp_path / "model.pte").write_bytes(change(DEMO_MODEL.read_bytes()))
    assert cause in etfast("run", "model.pte", *options, status=2, cwd=tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["model.pte"]


def test_the_options_for_long_recordings(tmp_path):
    def recorded(path, *options, status=0):
        etfast("run", DEMO_MODEL, "--runs", 40, *options, cwd=tmp_path, status=status)
        report = etfast_json("report", tmp_path / path, status=status)
        return report["summary"]["runs"], {
            key: count for key, count in report["losses"].items() if count and "runs" in key
        }

    assert recorded("a.etdp", "-o", "a.etdp", "--keep-last", 6) == (6, {"evicted_runs": 34})
    assert recorded("a.etdp", "-o", "a.etdp", "--keep-slower-than", "100s") == (
        0,
        {"fast_runs": 40},
    )
    too_small = ("--memory-limit", "2K", "--profile-every", 1)
    assert recorded("a.etdp", "-o", "a.etdp", *too_small, status=1) == (0, {"dropped_runs": 40})
    assert recorded("a.log", "--log", "a.log", "--keep-last", 3, "--memory-limit", "1M") == (
        3,
        {"evicted_runs": 37},
    )
    assert recorded(
        "d.etdp", "--drain", "d.etdp", "--drain-file-size", "64K", "--memory-limit", "64K"
    ) == (40, {})
    assert (tmp_path / "d.002.etdp").exists()
    assert (
        "not overwritten"
        in etfast("run", DEMO_MODEL, "--drain", "a.etdp", status=2, cwd=tmp_path).stderr
    )
    assert (
        "not overwritten"
        in etfast("run", DEMO_MODEL, "--log", "a.log", status=2, cwd=tmp_path).stderr
    )


@pytest.mark.parametrize("options", ["--keep-last 1", "--keep-last 2 --profile-every 8 --skip 3"])
def test_the_last_runs_include_one_with_detail(options, tmp_path):
    etfast("run", DEMO_MODEL, *options.split(), "-o", tmp_path / "run.etdp")
    assert etfast_json("report", tmp_path / "run.etdp")["summary"]["detailed_runs"] == 1


def test_a_file_may_be_smaller_than_a_dynamic_input_and_no_larger(tmp_path):
    command = ("run", model("several_methods"), "--method", "decode", "--input", tmp_path / "x.npy")
    numpy.save(tmp_path / "x.npy", numpy.ones((7, 16), "float32"))
    assert "[7,16]" in etfast(*command, "--runs", 2).stdout
    numpy.save(tmp_path / "x.npy", numpy.ones((513, 16), "float32"))
    assert "the input has at most [512,16]" in etfast(*command, status=2).stderr


@pytest.mark.parametrize(
    "flags",
    [
        ("--top", 2),
        ("--by", "instruction", "--sort", "order", "--format", "csv"),
        ("--by", "module", "--depth", 1, "--format", "json"),
        ("--by", "run", "--only-runs", "2-4"),
        ("--work", "--peak-gflops", 10, "--format", "markdown"),
    ],
)
def test_run_takes_the_flags_of_report_and_prints_the_same(flags, tmp_path):
    dump, (_, path, *etrecord) = tmp_path / "run.etdp", with_layers("cnn")
    by = () if "--by" in flags else ("--by", "op")
    printed = etfast("run", path, "--runs", 6, "-o", dump, *etrecord, *by, *flags).stdout
    reported = etfast("report", dump, *with_layers("cnn"), *flags).stdout
    assert printed == reported.replace("run.etdp", "cnn.pte")


def test_a_flag_that_the_report_cannot_follow_is_refused_before_the_model_runs(tmp_path):
    result = etfast("run", DEMO_MODEL, "--by", "module", "--log", tmp_path / "log", status=2)
    assert "--etrecord" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_runner_neither_analyses_nor_renders():
    symbols = run("nm", "-j", BUILD / "etfast-run").stdout.split()
    assert "etf_make_trial" in symbols
    assert not {"etf_report_build", "etf_diff_build", "etf_print_report"} & set(symbols)
