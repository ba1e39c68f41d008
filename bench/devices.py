"""What `--device` adds to a run whose model the device has already, over loopback."""

import tempfile
from functools import partial
from pathlib import Path

import torch
from torch import nn

from tests.support.devices import SSH, Device
from tests.support.exports import graph, save
from tests.support.programs import ETFAST, etfast

from .results import WORK, Results, interleaved, seconds


def device(results: Results) -> None:
    layers = nn.Sequential(*(nn.Linear(2048, 2048) for _ in range(6)))
    path = save(WORK / "large.pte", graph(layers, torch.rand(1, 2048)))
    with tempfile.TemporaryDirectory() as folder:
        there = Device(Path(folder), is_arm=False)
        command = ("env", f"PATH={there.env['PATH']}", ETFAST, "run", path, "--threads", 1)
        contenders, sent = {"local": partial(seconds, *command)}, {}
        for name, address in (("ssh", SSH), ("adb", "adb")):
            for _ in range(2):
                before = there.bytes_sent()
                etfast("run", path, "--device", address, env=there.env)
            sent[name] = (there.bytes_sent() - before) / 1000
            contenders[name] = partial(seconds, *command, "--device", address)
        times = interleaved(contenders, 7)
        there.close()
    rows = [
        {"Run": name, "Seconds": times[name], "Traffic, KB": sent.get(name, "")} for name in times
    ]
    results.add_table(f"A cached model of {path.stat().st_size / 1e6:.0f} MB", rows)
    for name, size_kb in sent.items():
        results.at_most(f"Traffic over {name}, KB", size_kb, 100)
        results.at_most(f"Time added by {name}, s", times[name] - times["local"], 1)
