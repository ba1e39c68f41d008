"""Arm Linux under qemu-user: the C tests, and real models on the AArch64 wheel's runtime."""

import pytest

from tests.models import export, networks
from tests.support.cross import QEMU_AARCH64 as QEMU
from tests.support.cross import build_for_aarch64, cross_build, run_on_aarch64
from tests.support.inspector import rows_without_times
from tests.support.models import model, with_layers
from tests.support.placement import check_placement
from tests.support.programs import (
    DEMO_MODEL,
    NEWEST,
    etfast,
    etfast_json,
    require_program,
    run,
)


@pytest.fixture(scope="module")
def aarch64():
    return build_for_aarch64("all", "c_tests", "adapter_tests", "plain_program", "untraced_program")


def test_the_c_tests_pass_on_32_bit_arm():
    triple = "arm-linux-gnueabihf"
    require_program(f"{triple}-gcc", f"gcc-{triple} libc6-dev-armhf-cross")
    folder = cross_build(
        triple, ["c_tests"], CMAKE_SYSTEM_NAME="Linux", CMAKE_C_COMPILER=f"{triple}-gcc"
    )
    assert " 0 failed" in run("qemu-arm", "-L", f"/usr/{triple}", folder / "c_tests").stdout


def test_the_c_tests_pass_on_aarch64(aarch64):
    assert " 0 failed" in run(*QEMU, aarch64 / "c_tests").stdout
    # A phone's counter runs at about 24 MHz, where most spans are empty.
    slow_counter = ("-cpu", "max,cntfrq=24000000")
    assert " 0 failed" in run(*QEMU, *slow_counter, aarch64 / "c_tests", "counter").stdout


def test_the_adapter_passes_its_tests_on_the_runtime(aarch64):
    # The emulator has page faults of its own, and takes no seccomp filter.
    left_out = ("-page_fault", "-may_not_clone")
    assert " 0 failed" in run(*QEMU, aarch64 / "adapter_tests", *left_out).stdout


@pytest.mark.parametrize("cpu", ["max", "cortex-a53"])
def test_the_runner_records_xnnpack_as_etdumpgen_does(cpu, aarch64, tmp_path):
    arguments = (model("cnn_xnnpack"), "--runs", 3, "--warmup", 0)
    run_on_aarch64(tmp_path / "ours", *arguments, "--profile-every", 1, cpu=cpu)
    run_on_aarch64(tmp_path / "stock", *arguments, "--tracer", "etdumpgen", cpu=cpu)
    assert rows_without_times(tmp_path / "ours") == rows_without_times(tmp_path / "stock")
    report = etfast_json("report", tmp_path / "ours")
    assert any("Convolution" in row["name"] for row in report["rows"])
    assert report["context"]["system"].endswith("aarch64")
    assert report["context"]["executorch"] == NEWEST


@pytest.mark.parametrize("program", ["plain_program", "untraced_program"])
def test_record_brings_in_the_stand_in(program, aarch64, tmp_path):
    # The emulator starts the program too, since this machine cannot.
    command = (*QEMU, aarch64 / program, DEMO_MODEL, 6)
    run(*QEMU, aarch64 / "etfast", "record", "--profile-every", 2, "-o", tmp_path / "out", *command)
    (group,) = etfast_json("report", tmp_path / "out")["labels"]
    assert (group["method"], group["runs"], group["detailed_runs"]) == ("forward", 6, 3)
    assert run(*QEMU, aarch64 / "etfast", "events", tmp_path / "out").stdout == (
        etfast("events", tmp_path / "out").stdout
    )


@pytest.mark.parametrize("cpu", ["max", "cortex-a53"])
def test_xnnpacks_events_are_placed_where_it_picks_other_kernels(cpu, aarch64, tmp_path):
    def placed(name, network, *flags):
        once = ("--runs", 1, "--profile-every", 1, "--warmup", 0)
        run_on_aarch64(tmp_path / "run", model(name), *once, *flags, cpu=cpu)
        return check_placement(network, tmp_path / "run", *with_layers(name))

    for name in ("resnet", "resnet_int8", "mobilenet", "mobilenet_int8"):
        assert placed(f"{name}_xnnpack", export.build(name.removesuffix("_int8"))[0]) == 1
    for seed in range(export.RANDOM_NETWORKS):
        placed("random_networks", networks.random_network(seed), "--method", f"seed{seed}")


def test_the_values_inside_xnnpack_are_those_of_this_machine(aarch64, tmp_path):
    def means(name):
        rows = etfast_json("tensors", tmp_path / name, "--buffer", tmp_path / f"{name}.bin")["rows"]
        return {row["name"]: row["mean"] for row in rows if row["role"] == "inner"}

    pte = model("cnn_int8_xnnpack")
    run_on_aarch64(tmp_path / "arm", pte, "--tensors", tmp_path / "arm.bin", cpu="cortex-a53")
    etfast("run", pte, "--tensors", tmp_path / "own.bin", "-o", tmp_path / "own")
    assert len(means("own")) > 3
    assert means("arm") == pytest.approx(means("own"), abs=0.01)
