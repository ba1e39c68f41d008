"""Builds for other systems."""

from .programs import BUILD, ROOT, etfast, require_program, run, sdk

QEMU_AARCH64 = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")


def cross_build(name, targets, **variables):
    """Builds the targets in a folder of that name, and returns it."""
    options = {"ETFAST_DEVELOPER": "ON", "ETFAST_WERROR": "ON", **variables}
    definitions = (f"-D{key}={value}" for key, value in options.items())
    env = {"ETFAST_EXECUTORCH_DIR": ""}
    run("cmake", "-S", ROOT, "-B", BUILD / name, "-G", "Ninja", *definitions, env=env)
    run("cmake", "--build", BUILD / name, "--target", *targets)
    return BUILD / name


def build_for_aarch64(*targets):
    require_program("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu")
    require_program("qemu-aarch64", "qemu-user")
    return cross_build(
        "aarch64",
        targets,
        CMAKE_SYSTEM_NAME="Linux",
        CMAKE_C_COMPILER="aarch64-linux-gnu-gcc",
        CMAKE_CXX_COMPILER="aarch64-linux-gnu-g++",
        ETFAST_EXECUTORCH_DIR=sdk("aarch64"),
    )


def run_on_aarch64(output, *arguments, cpu="max"):
    """`etfast run -o`. The emulator cannot follow a child, so this starts the runner itself."""
    command = (*QEMU_AARCH64, "-cpu", cpu, BUILD / "aarch64/etfast-run", "run", *arguments)
    etfast("convert", "-", "-o", output, input=run(*command, text=False).stdout, text=False)
