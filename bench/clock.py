"""What an unordered reading of the counter misses of a kernel's time."""

import statistics
from pathlib import Path

import torch
from torch import nn

from tests.models.export import save
from tests.support.models import model
from tests.support.programs import BUILD, DEMO_MODEL, etfast_json

from .real_models import exported
from .results import WORK, Results, native

PROCESSES = 9
TRACERS = ("etfast", "etfast_ordered")


class LookUps(nn.Module):
    """A recommender's first layer. Its rows move on with each run, so no cache holds them."""

    ROWS = 1 << 19

    def __init__(self) -> None:
        super().__init__()
        self.tables = nn.ModuleList(nn.Embedding(self.ROWS, 16) for _ in range(8))
        self.register_buffer("row", torch.zeros(1, dtype=torch.long))

    def forward(self, step: torch.Tensor) -> torch.Tensor:
        self.row.copy_((self.row * 1664525 + step) % self.ROWS)
        return torch.cat([table(self.row) for table in self.tables])


def look_ups() -> Path:
    path = BUILD / "models" / "look-ups.pte"
    if not path.exists():
        save(LookUps().eval(), torch.ones(1, dtype=torch.long), path, xnnpack=False)
    return path


def ns_a_call(path: Path, rounds: int, operator: str) -> list[float]:
    """Without the fence and with it, taking turns in one process."""
    native(BUILD / "bench_models", path, rounds, WORK, *TRACERS)
    medians = []
    for tracer in TRACERS:
        rows = etfast_json("report", WORK / f"{tracer}.etdp")["rows"]
        (row,) = (row for row in rows if row["name"].endswith(operator))
        medians.append(1000 * row["p50_us"])
    return medians


def ordered_clock(results: Results) -> None:
    cases = (
        ("Chain", model("add_chain"), 300, "add.out"),
        ("Look-ups in 256 MB", look_ups(), 900, "embedding.out"),
        ("The demo", DEMO_MODEL, 300, "embedding.out"),
        ("The demo", DEMO_MODEL, 300, "permute_copy.out"),
        ("MiniLM, XNNPACK", exported("MiniLM", xnnpack=True), 100, "embedding.out"),
        ("DistilGPT2, XNNPACK", exported("DistilGPT2", xnnpack=True), 20, "embedding.out"),
    )
    rows: list[dict[str, object]] = []
    for title, path, rounds, operator in cases:
        pairs = [ns_a_call(path, rounds, operator) for _ in range(PROCESSES)]
        gains = [ordered - unordered for unordered, ordered in pairs]
        rows.append(
            {
                "Model": title,
                "Operator": operator,
                "Unordered, ns": statistics.median(unordered for unordered, _ in pairs),
                "Ordered adds, ns": statistics.median(gains),
                "Range": f"{min(gains):.0f} to {max(gains):.0f}",
            }
        )
    results.add_table("The median call, with the ordered clock and without", rows)
