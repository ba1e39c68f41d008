"""Networks with many layers, for telling those apart."""

import random

import torch
from torch import nn


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = (
            nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        self.conv2, self.bn2 = (
            nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        shortcut = [nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)]
        self.downsample = nn.Sequential(*(shortcut if stride > 1 else []))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(
            self.bn2(self.conv2(torch.relu(self.bn1(self.conv1(x))))) + self.downsample(x)
        )


class ResNet18(nn.Module):
    """With timm's parameter names, so that its weights load without torchvision."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1, self.fc = (
            nn.Conv2d(3, 64, 7, 2, 3, bias=False),
            nn.BatchNorm2d(64),
            nn.Linear(512, 1000),
        )
        for number, width in enumerate((64, 128, 256, 512), 1):
            self.add_module(
                f"layer{number}",
                nn.Sequential(
                    ResidualBlock(max(width // 2, 64), width), ResidualBlock(width, width)
                ),
            )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = nn.functional.max_pool2d(torch.relu(self.bn1(self.conv1(x))), 3, 2, 1)
        return self.fc(self.layer4(self.layer3(self.layer2(self.layer1(x)))).mean((2, 3)))


class InvertedResidual(nn.Module):
    def __init__(self, inputs, outputs, stride, activation):
        super().__init__()
        wide = 4 * inputs
        self.is_residual = inputs == outputs and stride == 1
        self.expand = nn.Sequential(nn.Conv2d(inputs, wide, 1), nn.BatchNorm2d(wide), activation())
        self.depthwise = nn.Sequential(
            nn.ZeroPad2d(1), nn.Conv2d(wide, wide, 3, stride, groups=wide), activation()
        )
        self.gate = nn.Sequential(
            nn.AdaptiveAvgPool2d(1),
            nn.Conv2d(wide, 8, 1),
            nn.ReLU(),
            nn.Conv2d(8, wide, 1),
            nn.Sigmoid(),
        )
        self.project = nn.Conv2d(wide, outputs, 1)

    def forward(self, x):
        y = self.depthwise(self.expand(x))
        y = self.project(y * self.gate(y))
        return x + y if self.is_residual else y


class MobileNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 16, 3, 2, 1)
        self.blocks = nn.Sequential(
            InvertedResidual(16, 16, 1, nn.ReLU6), InvertedResidual(16, 24, 2, nn.Hardswish)
        )
        self.head = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(24, 10))

    def forward(self, x):
        return self.head(self.blocks(self.stem(x)))


class Buffers(nn.Module):
    """Each buffer that it changes adds an instruction that the ETRecord does not know."""

    def __init__(self):
        super().__init__()
        self.project = nn.Linear(4, 4)
        for number in range(12):
            self.register_buffer(f"sum{number}", torch.zeros(1, 4))

    def forward(self, x):
        for buffer in self.buffers():
            x = torch.sin(buffer.add_(x))
        return self.project(x)


class Mapped(nn.Module):
    def forward(self, x):
        return torch._higher_order_ops.map(lambda row: torch.sin(row) + row, x)


class Pooled(nn.Module):
    """As many instructions as Cnn begins with, and other ones."""

    def forward(self, x):
        return torch.relu(x.mean((2, 3), keepdim=True))


class Residual(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, x):
        return torch.relu(x + self.inner(x))


class Square(nn.Module):
    def forward(self, x):
        return x * x


class Reshaped(nn.Module):
    """Runs a linear layer on each pixel."""

    def __init__(self, channels):
        super().__init__()
        self.linear = nn.Linear(channels, channels)

    def forward(self, x):
        rows = x.permute(0, 2, 3, 1)
        return self.linear(rows.reshape(-1, x.shape[1])).reshape(rows.shape).permute(0, 3, 1, 2)


class Doubled(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.merge = nn.Conv2d(2 * channels, channels, 1)

    def forward(self, x):
        return self.merge(torch.cat([x, torch.sigmoid(x)], 1))


def random_network(seed, channels=8):
    """Layers that keep the shape of an image."""
    chance = random.Random(seed)
    makers = [
        lambda: nn.Conv2d(channels, channels, 3, padding=1),
        lambda: nn.Conv2d(channels, channels, 1),
        lambda: nn.Conv2d(channels, channels, 3, padding=1, groups=channels),
        lambda: nn.Sequential(nn.ZeroPad2d(1), nn.Conv2d(channels, channels, 3)),
        lambda: nn.Sequential(nn.ZeroPad2d(1), nn.Conv2d(channels, channels, 3, groups=channels)),
        lambda: nn.MaxPool2d(3, 1, 1),
        lambda: Residual(chance.choice(makers)()),
        lambda: Reshaped(channels),
        lambda: Doubled(channels),
        *(nn.ReLU, nn.ReLU6, nn.Sigmoid, nn.Hardswish, nn.Tanh, Square),
    ]
    torch.manual_seed(seed)
    return nn.Sequential(*(chance.choice(makers)() for _ in range(14))).eval()
