"""Dropout. On a CPU its cost is that of the random numbers, so each one here decides four units."""

import torch
from torch import Tensor, nn

LEVELS = 2**16


class Dropout(nn.Dropout):
    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and self.p and inputs.device.type == "cpu"):
            return super().forward(inputs)
        bits = torch.empty(inputs.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        levels = bits.view(torch.int16)[: inputs.numel()].view(inputs.shape)
        dropped = min(round(self.p * LEVELS), LEVELS - 1)
        kept = torch.ge(levels, dropped - LEVELS // 2, out=torch.empty_like(levels))
        return inputs * kept.to(inputs.dtype) * (LEVELS / (LEVELS - dropped))
