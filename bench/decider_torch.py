"""The baseline of decider.ts: the same network and recipe in PyTorch, on one thread.

It is written for speed. The first layer is sparse, candidates and pools share their partial sums, Adam is fused,
and equal held-out rows are scored once. Unlike ours, it scores every validation row at every checkpoint.
"""

import json
import math
import sys
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

FEATURES, OVERLAPS, EMBED, CONTEXT = 1785, 4, 128, 96
SHAPES = [(FEATURES, EMBED), (EMBED,), (3 * EMBED, CONTEXT), (CONTEXT,), (CONTEXT, 1), (1,)]

task, folder, settings_json = sys.argv[1:]
settings = json.loads(settings_json)


def load(name: str, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.frombuffer(bytearray(Path(folder, name).read_bytes()), dtype=dtype)


candidates = load("candidates").view(-1, FEATURES)
rows = load("rows", torch.int32).view(-1, settings["width"])
values = load("values").view(rows.shape)
overlaps = load("overlaps").view(len(rows), len(candidates), OVERLAPS)


def candidate_shares(weights: list[Tensor]) -> Tensor:
    return torch.addmm(weights[1], candidates, weights[0])


def forward(weights: list[Tensor], shares: Tensor, row: Tensor, value: Tensor, overlap: Tensor) -> Tensor:
    embed, _, context, context_bias, score, score_bias = weights
    sentence = functional.embedding_bag(row, embed, mode="sum", per_sample_weights=value)
    embedded = (overlap @ embed[-OVERLAPS:] + shares + sentence[:, None]).relu_()
    pool = torch.addmm(context_bias, torch.cat([embedded.mean(1), embedded.amax(1)], 1), context[EMBED:])
    return ((embedded @ context[:EMBED] + pool[:, None]).relu_() @ score + score_bias)[..., 0]


def score_sentences(weights: list[Tensor], sentences: Tensor) -> Tensor:
    shares = candidate_shares(weights)
    chunks = sentences.split(256)
    return torch.cat([forward(weights, shares, rows[at], values[at], overlaps[at]) for at in chunks])


def decide() -> dict[str, object]:
    pieces = load("weights").split([math.prod(shape) for shape in SHAPES])
    weights = [piece.view(shape) for piece, shape in zip(pieces, SHAPES, strict=True)]
    shares = candidate_shares(weights)
    inputs = list(zip(rows.split(1), values.split(1), overlaps.split(1), strict=True))
    choices = [int(forward(weights, shares, *one).argmax()) for one in inputs]
    times_us = []
    for _ in range(settings["repeats"]):
        began = time.process_time()
        for one in inputs:
            forward(weights, shares, *one)
        times_us.append((time.process_time() - began) * 1e6 / len(inputs))
    return {"timesUs": times_us, "choices": choices}


def merge_repeats(examples: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    keys, counts = (examples[:, 0] * len(candidates) + examples[:, 1]).unique(return_counts=True)
    return keys // len(candidates), keys % len(candidates), counts / counts.sum()


def sampled_brier(scores: Tensor, labels: Tensor) -> Tensor:
    samples = settings["samplesPerRow"]
    log_probabilities = scores.log_softmax(1)
    probabilities = log_probabilities.detach().exp()
    choices = probabilities.multinomial(samples, replacement=True)
    costs = 2 * (probabilities.gather(1, choices) - (choices == labels[:, None]).float())
    centred = (costs - costs.mean(1, keepdim=True)) / (samples - 1)
    return (centred * log_probabilities.gather(1, choices)).sum(1).mean()


def fit_temperature(weights: list[Tensor], examples: Tensor) -> float:
    sentences, labels, shares = merge_repeats(examples)
    scores = score_sentences(weights, sentences)
    margins = scores - scores.gather(1, labels[:, None])
    low, high = 0.25, 4.0
    for _ in range(12):
        middle = math.sqrt(low * high)
        overconfident = shares @ ((scores / middle).softmax(1) * margins).sum(1) > 0
        low, high = (middle, high) if overconfident else (low, middle)
    return math.sqrt(low * high)


def train() -> dict[str, object]:
    torch.manual_seed(settings["trainingSeed"])
    examples = load("examples", torch.int32).view(-1, 3).long()
    bounds = [SHAPES[index // 2 * 2][0] ** -0.5 for index in range(len(SHAPES))]
    weights = [
        torch.empty(shape).uniform_(-bound, bound).requires_grad_() for shape, bound in zip(SHAPES, bounds, strict=True)
    ]
    optimizer = torch.optim.Adam(weights, lr=settings["learningRate"], fused=True)

    began = time.process_time()
    training, validation, calibration = (examples[examples[:, 2] == part] for part in range(3))
    sentences, labels, shares = merge_repeats(validation)
    targets = functional.one_hot(labels, len(candidates))
    lowest, best = math.inf, weights
    for step in range(1, settings["steps"] + 1):
        batch = training[torch.randint(len(training), (settings["batchSize"],))]
        at = batch[:, 0]
        optimizer.zero_grad()
        scores = forward(weights, candidate_shares(weights), rows[at], values[at], overlaps[at])
        torch.autograd.backward(sampled_brier(scores, batch[:, 1]))
        optimizer.step()
        if step % settings["validateEvery"] == 0:
            kept = [weight.detach().clone() for weight in weights]
            brier = float(shares @ (score_sentences(kept, sentences).softmax(1) - targets).square().sum(1))
            if brier < lowest:
                lowest, best = brier, kept
    temperature = fit_temperature(best, calibration)
    agreement = float(shares @ (score_sentences(best, sentences).argmax(1) == labels).float())
    return {"fitSeconds": time.process_time() - began, "agreement": agreement, "temperature": temperature}


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with torch.inference_mode(task == "decide"):
        print(json.dumps({"decide": decide, "train": train}[task]()))
