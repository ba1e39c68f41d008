"""The C tests on 64- and 32-bit Arm, under qemu-user."""

import pytest

from tests.support.programs import BUILD, ROOT, require_program, run


@pytest.mark.parametrize(
    ("triple", "emulator", "library"),
    [
        ("aarch64-linux-gnu", "qemu-aarch64", "libc6-dev-arm64-cross"),
        ("arm-linux-gnueabihf", "qemu-arm", "libc6-dev-armhf-cross"),
    ],
)
def test_the_c_tests_pass(triple, emulator, library):
    require_program(f"{triple}-gcc", f"gcc-{triple} {library}")
    require_program(emulator, "qemu-user")
    folder = BUILD / triple
    options = [
        "-DCMAKE_SYSTEM_NAME=Linux",
        f"-DCMAKE_C_COMPILER={triple}-gcc",
        "-DETFAST_DEVELOPER=ON",
        "-DETFAST_WERROR=ON",
    ]
    run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *options)
    run("cmake", "--build", folder, "--target", "c_tests")
    assert " 0 failed" in run(emulator, "-L", f"/usr/{triple}", folder / "c_tests").stdout
    if triple.startswith("aarch64"):
        # A phone's counter runs at about 24 MHz, where most spans are empty.
        assert (
            " 0 failed"
            in run(
                emulator,
                "-cpu",
                "max,cntfrq=24000000",
                "-L",
                f"/usr/{triple}",
                folder / "c_tests",
                "counter",
            ).stdout
        )
