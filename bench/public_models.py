"""Public models from Hugging Face, each with a way to make inputs. Transformers keep two layers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import transformers
from torch import nn

from tests.support.programs import ROOT

TEXT = (ROOT / "LICENSE").read_text()


class Public(NamedTuple):
    module: nn.Module
    make_input: Callable[[], torch.Tensor]
    dynamic_shapes: Any = None


class FirstOutput(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.model(x)[0]


def picture(size: int) -> torch.Tensor:
    """Noise at many scales, which has a photograph's spectrum."""
    layers = (torch.randn(1, 3, n, n) for n in (2, 4, 8, 16, 32, 64))
    return sum(nn.functional.interpolate(one, size, mode="bilinear") for one in layers) / 1.7


def sentences(repository: str, length: int) -> Callable[[], torch.Tensor]:
    """Pieces of this project's licence."""
    tokens = transformers.AutoTokenizer.from_pretrained(repository)(TEXT).input_ids

    def piece() -> torch.Tensor:
        start = int(torch.randint(1, len(tokens) - length, ()))
        return torch.tensor([[tokens[0], *tokens[start : start + length - 2], tokens[-1]]])

    return piece


def dinov2() -> Public:
    model = transformers.AutoModel.from_pretrained("facebook/dinov2-small", num_hidden_layers=2)
    return Public(FirstOutput(model), lambda: picture(224))


def whisper() -> Public:
    model = transformers.AutoModel.from_pretrained("openai/whisper-tiny", encoder_layers=2).encoder
    model.config.max_source_positions = 500
    model.embed_positions = nn.Embedding.from_pretrained(model.embed_positions.weight[:500].clone())
    spectrum = lambda: nn.functional.interpolate(picture(80)[:, :1], (80, 1000))[0] * 0.4  # noqa: E731
    return Public(FirstOutput(model), spectrum)


def t5() -> Public:
    model = transformers.T5EncoderModel.from_pretrained("google-t5/t5-small", num_layers=2)
    length = ({1: torch.export.Dim("length", min=2, max=256)},)
    return Public(FirstOutput(model), sentences("google-t5/t5-small", 64), length)


def resnet50() -> Public:
    model = transformers.AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")
    return Public(FirstOutput(model), lambda: picture(160))


def minilm() -> Public:
    name = "sentence-transformers/all-MiniLM-L6-v2"
    return Public(FirstOutput(transformers.AutoModel.from_pretrained(name)), sentences(name, 64))


def distilbert() -> Public:
    name = "distilbert/distilbert-base-uncased"
    model = transformers.AutoModel.from_pretrained(name, n_layers=2)
    return Public(FirstOutput(model), sentences(name, 64))


def wav2vec2() -> Public:
    model = transformers.AutoModelForCTC.from_pretrained(
        "facebook/wav2vec2-base-960h", num_hidden_layers=2
    )
    return Public(FirstOutput(model), lambda: torch.randn(1, 16000))


def distilgpt2() -> Public:
    name = "distilbert/distilgpt2"
    model = transformers.AutoModelForCausalLM.from_pretrained(name, n_layer=2, use_cache=False)
    return Public(FirstOutput(model), sentences(name, 32))
