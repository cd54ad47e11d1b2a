"""Make small cases from PyTorch layers, as its two exporters and onnxsim spell them.

    make_layers.py OUT_DIR [NAME...]

Each layer stands between two Convs or two Linears, and is quantized by aimet-onnx at 8 or 16 bits.
"""

import copy
import json
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

import make_models

CHANNELS, SIDE = 8, 6
# A wrong rewrite leaves under 15 dB. A right one costs a few roundings.
FLOORS_DB = {8: 24, 16: 50}
EXPORTS = {
    "script13": {"opset": 13},
    "script17sim": {"opset": 17},
    "dynamo21": {"opset": 21, "dynamo": True},
}


def layer_norm(x, axis):
    centred = x - x.mean(axis, keepdim=True)
    return centred * torch.rsqrt(centred.pow(2).mean(axis, keepdim=True) + 1e-5)


def cubic_gelu(x):
    return 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x.pow(3))))


def factored_gelu(x):
    return 0.5 * x * (1 + torch.tanh(x * 0.7978845608 * (1 + 0.044715 * x * x)))


def space_to_depth(x):
    blocks = x.reshape(1, CHANNELS, SIDE // 2, 2, SIDE // 2, 2)
    return blocks.permute(0, 3, 5, 1, 2, 4).reshape(1, -1, SIDE // 2, SIDE // 2)


def windows(x):
    blocks = x.reshape(1, 2, CHANNELS // 2, 2, SIDE // 2, 3, SIDE // 3)
    return blocks.permute(0, 3, 5, 2, 4, 1, 6).reshape(x.shape)


def attention(x, mask):
    scores = torch.einsum("bqd,bkd->bqk", x, x.flip(2)) / 3
    return torch.einsum("bqk,bkd->bqd", mask(scores).softmax(-1), x)


FUTURE = torch.ones(SIDE, SIDE).triu(1)

# Each takes a tensor and one gain for each channel.
IMAGE_LAYERS = {
    "channel-norm": lambda x, g: layer_norm(x, 1) * g[:, None, None] + g[:, None, None] / 4,
    "plane-norm": lambda x, g: F.layer_norm(x, (SIDE, SIDE)),
    "group-norm-silu": lambda x, g: F.silu(F.group_norm(x, 2, g, g / 4)),
    "hardswish": lambda x, g: x * F.relu6(x + 3) / 6,
    "hardsigmoid": lambda x, g: F.relu6(x + 3) / 6,
    "prelu": lambda x, g: F.prelu(F.max_pool2d(x, 1), g / 4),
    "spelled-prelu": lambda x, g: F.relu(x) - F.relu(-x) * (g / 4)[:, None, None],
    "mish": lambda x, g: F.mish(x),
    "selu": lambda x, g: F.selu(x),
    "softsign": lambda x, g: F.softsign(x),
    "space-to-depth": lambda x, g: space_to_depth(x),
    "pixel-shuffle": lambda x, g: F.pixel_shuffle(x, 2),
    "pixel-unshuffle": lambda x, g: F.pixel_unshuffle(x, 2),
    "shuffle": lambda x, g: x.reshape(1, 2, -1, SIDE, SIDE).transpose(1, 2).reshape(x.shape),
    "windows": lambda x, g: windows(x),
    "nearest": lambda x, g: F.interpolate(x, size=(9, 13)),
    "ceil-pool": lambda x, g: F.avg_pool2d(x, 3, 2, 1, ceil_mode=True),
    "relu-concat": lambda x, g: torch.cat([F.relu(x).flatten(2), x.flatten(2)], 2)[..., None],
    "log": lambda x, g: torch.log(x.abs() + 1),
}
TOKEN_LAYERS = {
    "layer-norm": lambda x, g: F.layer_norm(x, (CHANNELS,), g, g / 4),
    "rms-norm": lambda x, g: g * (x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)),
    "l2-norm": lambda x, g: F.normalize(x, dim=-1),
    "length": lambda x, g: x.norm(dim=-1, keepdim=True),
    "gelu": lambda x, g: F.gelu(x),
    "tanh-gelu": lambda x, g: F.gelu(x, approximate="tanh"),
    "cubic-gelu": lambda x, g: cubic_gelu(x),
    "factored-gelu": lambda x, g: factored_gelu(x),
    "quick-gelu": lambda x, g: x * torch.sigmoid(1.702 * x),
    "added-mask": lambda x, g: attention(x, lambda s: s + FUTURE * -1e9),
    "filled-mask": lambda x, g: attention(x, lambda s: s.masked_fill(FUTURE > 0, -3e38)),
}


class Sandwich(nn.Module):
    def __init__(self, layer, image):
        super().__init__()
        self.layer = layer
        self.gains = nn.Parameter(torch.rand(CHANNELS) + 0.5)
        self.first = nn.Conv2d(4, CHANNELS, 3, padding=1) if image else nn.Linear(4, CHANNELS)
        self.last = nn.LazyConv2d(4, 1) if image else nn.LazyLinear(4)

    def forward(self, x):
        return self.last(self.layer(self.first(x), self.gains))


def folders_of(name, out):
    kinds = [(export, bits) for export in EXPORTS for bits in FLOORS_DB]
    return {(export, bits): out / f"{name}-{export}-a{bits}" for export, bits in kinds}


def make_cases(name, out):
    folders = folders_of(name, out)
    if all((folder / "case.json").exists() for folder in folders.values()):
        return
    torch.manual_seed(0)
    image = name in IMAGE_LAYERS
    net = Sandwich((IMAGE_LAYERS | TOKEN_LAYERS)[name], image)
    shape = (1, 4, SIDE, SIDE) if image else (1, SIDE, 4)
    feeds = [{"x": 3 * torch.randn(shape).numpy()} for _ in range(24)]
    net(*make_models.as_tensors(feeds[0]))
    for export, options in EXPORTS.items():
        model = make_models.to_onnx(net, feeds[0], **options)
        if export.endswith("sim"):
            model = make_models.simplify(model, feeds[0])
        for bits, version in ((8, "0.6.1"), (16, "2.0.0" if "dynamo" in export else "1.0.0")):
            folder = folders[export, bits]
            folder.mkdir(parents=True, exist_ok=True)
            job = make_models.Job(name, copy.deepcopy(model), feeds, feeds[:4], 8, bits, version)
            _, floats, simulated = make_models.export_with_aimet_onnx(job, folder)
            masked = name.endswith("mask")
            np.savez(folder / "inputs.npz", **make_models.stack(job.test))
            np.savez(folder / "expected.npz", **(floats if masked else simulated))
            args = ["--repair", "masks"] if masked else ["--frontend", "ort-qnn"]
            # Against float, 8-bit weights set the limit.
            floor = min(FLOORS_DB[bits], 30) if masked else FLOORS_DB[bits]
            spec = {"what": name, "args": args, "min_sqnr_db": floor}
            (folder / "case.json").write_text(json.dumps(spec))


if __name__ == "__main__":
    for layer_name in sys.argv[2:] or IMAGE_LAYERS | TOKEN_LAYERS:
        make_cases(layer_name, Path(sys.argv[1]))
