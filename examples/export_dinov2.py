"""Exports DINOv2-small for XNNPACK as it is, and again after the advice in the README's report.

pip install executorch torch transformers
python examples/export_dinov2.py
"""

import torch
import transformers

from etfast import remedies


class Features(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.dino = transformers.AutoModel.from_pretrained("facebook/dinov2-small")

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.dino(image).last_hidden_state


program = torch.export.export(Features().eval(), (torch.randn(1, 3, 224, 224),))

for name, version in {"dinov2": program, "folded": remedies.fold_constants(program)}.items():
    lowered = remedies.lower_to_xnnpack(version)
    lowered.save(f"{name}.pte")
    lowered.get_etrecord().save(f"{name}.etrecord")
