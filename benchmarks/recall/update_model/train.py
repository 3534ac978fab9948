"""Trains the update model's adapter on the written groups and chats, and saves it to CHECKPOINT."""

import asyncio
import random
from functools import cache
from pathlib import Path

import click
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch.nn import functional

from benchmarks.recall.update_model.batches import batches, tensors
from benchmarks.recall.update_model.chats import read_chats
from benchmarks.recall.update_model.examples import UNKNOWN, Examples
from benchmarks.recall.update_model.network import Network

BASE = "cross-encoder/ms-marco-MiniLM-L6-v2"
RATE, WARM_UP = 1.5e-3, 50
# Whether a text answers the question is learnt too, which helps with the main task.
LOSS_WEIGHTS = torch.tensor([1, 0.3, 0.3]) / 64


@click.command(help=__doc__)
@click.argument("checkpoint", type=click.Path(path_type=Path))
@click.option("--epochs", default=8, show_default=True)
@click.option("--bfloat16", is_flag=True, help="Faster on a processor that has it, else slower.")
def main(checkpoint: Path, epochs: int, bfloat16: bool) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    tokenizer = Tokenizer.from_file(hf_hub_download(BASE, "tokenizer.json")).compile()
    tokenize = cache(lambda text: list(tokenizer.encode(text, add_special_tokens=False).ids))
    network = Network(load_file(hf_hub_download(BASE, "model.safetensors")))
    chance = random.Random(0)
    groups, chats, steps = Examples(chance), asyncio.run(read_chats()), []
    for _ in range(epochs):
        from_chats = [each for chat in chats for each in chat.examples(chance) if each.laters]
        steps += batches([*groups, *from_chats], tokenize, chance)

    optimizer = torch.optim.AdamW(network.parameters(), RATE, (0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP, 1, (1 - step / len(steps)) / 0.7)
    )
    losses = []
    for step, rows in enumerate(steps, 1):
        inputs, labels = tensors(rows, tokenize)
        known = (labels != UNKNOWN).float()
        with torch.autocast("cpu", enabled=bfloat16):
            odds = network(*inputs)
        loss = functional.binary_cross_entropy_with_logits(
            odds.float(), labels.clamp(min=0), known, reduction="none"
        ).sum(0)
        (loss @ LOSS_WEIGHTS).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss[0].item() / known[:, 0].sum().item())
        if step % 100 == 0 or step == len(steps):
            click.echo(f"Step {step} of {len(steps)}: loss {np.mean(losses[-100:]):.3f}")
            torch.save(network.state_dict(), checkpoint)


if __name__ == "__main__":
    main()
