"""The forecaster's recipe in PyTorch, on one thread and with fused Adam. It prints the seconds of each repeat."""

import json
import sys
import time

import torch
from torch.nn import functional

torch.set_num_threads(1)
given = json.loads(sys.argv[1])
size, run_ticks = given["state"], given["runTicks"]
ticks = 2 * torch.rand(given["ticks"], size + given["action"]) - 1
widths = [*given["widths"], size]
*hidden, last = layers = [torch.nn.Linear(ticks.shape[1] + sum(widths[:at]), width) for at, width in enumerate(widths)]
weights = [weight for layer in layers for weight in layer.parameters()]
adam = torch.optim.AdamW(weights, 0.003, weight_decay=0.03, fused=True)


def train() -> float:
    started = time.perf_counter()
    for _ in range(given["steps"]):
        runs = ticks[torch.randint(len(ticks) - run_ticks, (given["batch"], 1)) + torch.arange(run_ticks + 1)]
        states = [runs[:, 0, :size]]
        for tick in range(run_ticks):
            units = torch.cat([states[-1].clamp(-10, 10), runs[:, tick, size:]], 1)
            for layer in hidden:
                units = torch.cat([units, functional.silu(layer(units))], 1)
            states.append(states[-1] + 0.3 * last(units))
        adam.zero_grad()
        functional.smooth_l1_loss(torch.stack(states[1:], 1), runs[:, 1:, :size], beta=0.02).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1, foreach=True)
        adam.step()
    return time.perf_counter() - started


print(json.dumps([train() for _ in range(given["repeats"])]))
