"""A device to test on: a root with BusyBox and no C library, behind a real sshd and adbd."""

import contextlib
import os
import shutil
import subprocess
import threading
import time
from pathlib import Path

from .programs import ROOT, require_program, run

TOOLS = ROOT / ".venv/devices"
SSH = "ssh://user@127.0.0.1:2222"
APPLETS = "sh mkdir chmod uname head tar gzip sync mv rm"


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o700 if text.startswith("#!") else 0o600)


def describe_cores(sys):
    """A phone with one little core and one big one."""
    files = {f"devices/system/cpu/{name}": "0-1\n" for name in ("possible", "present", "online")}
    files["devices/system/cpu/kernel_max"] = "7\n"
    for number, (khz, part) in enumerate([(1_800_000, "d05"), (2_800_000, "d0d")]):
        core = f"devices/system/cpu/cpu{number}"
        files[f"{core}/cpufreq/cpuinfo_max_freq"] = f"{khz}\n"
        files[f"{core}/cpufreq/scaling_cur_freq"] = f"{khz}\n"
        files[f"{core}/cpufreq/scaling_governor"] = "schedutil\n"
        files[f"{core}/regs/identification/midr_el1"] = f"0x00000000411f{part}0\n"
    for number, (kind, heat) in enumerate([("battery", 90_000), ("cpu-1-0", 71_500)]):
        files[f"class/thermal/thermal_zone{number}/type"] = f"{kind}\n"
        files[f"class/thermal/thermal_zone{number}/temp"] = f"{heat}\n"
    write_files(sys, files)


@contextlib.contextmanager
def throttling(path, after_readings):
    """Halves the clock after so many readings. Each of them opens a new pipe."""
    khz = int(path.read_text())

    def replace(make):
        make(path.with_suffix(".next"))
        path.with_suffix(".next").rename(path)

    def answer():
        for left in reversed(range(after_readings)):
            with path.open("w") as pipe:
                replace(os.mkfifo if left else lambda one: one.write_text(str(khz // 2)))
                pipe.write(str(khz))

    replace(os.mkfifo)
    threading.Thread(target=answer, daemon=True).start()
    yield


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


class Device:
    """With `env`, `ssh` and `adb` are the real programs, started in the device's namespace."""

    def __init__(self, folder, is_arm):
        for program, package in (("/usr/sbin/sshd", "openssh-server"), ("ss", "iproute2")):
            require_program(program, package)
        require_program("busybox", "busybox-static")
        self.folder, self.root = folder, folder / "root"
        self.make_root(TOOLS / "bin/busybox" if is_arm else shutil.which("busybox"))
        self.configure()
        command = ["unshare", "-Urmnpf", "--kill-child", ROOT / "tests/devices/serve.sh", TOOLS]
        with (folder / "servers.log").open("w") as log:
            self.servers = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )
        assert self.servers.stdout.readline() == b"ready\n", (folder / "servers.log").read_text()
        self.enter = f"nsenter -t {self.servers.pid} -U -n -m --preserve-credentials"
        libraries = f"LD_LIBRARY_PATH={TOOLS}/usr/lib/x86_64-linux-gnu/android"
        clients = {
            "ssh": f"/usr/bin/ssh -F {folder}/ssh_config",
            "adb": f"env {libraries} HOME={folder} {TOOLS}/usr/lib/android-sdk/platform-tools/adb",
        }
        scripts = {
            name: f'#!/bin/bash\nexec {self.enter} {line} "$@"\n' for name, line in clients.items()
        }
        write_files(folder / "clients", scripts)
        self.env = {"PATH": f"{folder}/clients:{os.environ['PATH']}"}
        self.home = Path(f"/proc/{self.servers.pid}/root{self.root}/home")

    def make_root(self, busybox):
        for name in ("bin", "proc", "home"):
            (self.root / name).mkdir(parents=True)
        shutil.copy(busybox, self.root / "bin/busybox")
        for applet in APPLETS.split():
            (self.root / "bin" / applet).symlink_to("busybox")
        write_files(self.root, {"dev/null": "", "bin/getprop": "#!/bin/sh\necho Made-up Phone\n"})
        describe_cores(self.root / "sys")

    def configure(self):
        folder = self.folder
        for name in ("host_key", "user_key"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name)
        run("cc", ROOT / "tests/devices/without_vsock.c", "-o", folder / "without_vsock")
        # On its default CPU, QEMU 7.2 gets XNNPACK's int8 convolutions wrong.
        variables = f"QEMU_CPU=neoverse-n1 PATH=/bin HOME=/home $(cat {folder}/variables)"
        shell = f"exec env -i {variables} /usr/bin/unshare -Ur --root={self.root} /bin/sh"
        files = {
            "variables": "",
            "enter": f'#!/bin/bash\necho Welcome\n{shell} "$@"\n',
            "passwd": f"root:x:0:0::{folder}:/bin/sh\nuser:x:1000:1000::{folder}:{folder}/enter\n",
            "known_hosts": f"[127.0.0.1]:2222 {(folder / 'host_key.pub').read_text()}",
            "sshd_config": f"ListenAddress 127.0.0.1:2222\nHostKey {folder}/host_key\n"
            f"AuthorizedKeysFile {folder}/user_key.pub\nStrictModes no\nPidFile none\n",
            "ssh_config": f"IdentityFile {folder}/user_key\nBatchMode yes\n"
            f"UserKnownHostsFile {folder}/known_hosts\n",
        }
        write_files(folder, files)

    def processes(self, word):
        """Those of `etfast-run` whose first argument is that word."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_here = os.readlink(process / "root") == str(self.root)
                if is_here and f"etfast-run\0{word}".encode() in (process / "cmdline").read_bytes():
                    found.append(int(process.name))
        return found

    def bytes_sent(self):
        """Over its loopback, in both directions."""
        lines = Path(f"/proc/{self.servers.pid}/net/dev").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.split()[0] == "lo:")

    def limit_disk(self, size):
        run(
            *self.enter.split(),
            "mount",
            "--options-mode=ignore",
            "-o",
            f"remount,size={size}",
            self.root / "home",
        )

    def close(self):
        self.servers.communicate(b"\n")
