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

from benchmarks.recall.update_model.batches import Tokenize, batches, tensors
from benchmarks.recall.update_model.chats import read_chats
from benchmarks.recall.update_model.examples import UNKNOWN, Example, lengthened
from benchmarks.recall.update_model.groups import Groups
from benchmarks.recall.update_model.network import Network
from engine.models.files import TOKENIZER
from engine.models.updates.model import BASE, WEIGHTS, tokens_of

RATE, WARM_UP = 8e-4, 100
LAST_RATE, LAST_SHARE, LAST_WEIGHT = 5e-4, 0.5, 0.65
LOSS_WEIGHTS = torch.tensor([1, 0.3, 0.7]) / 32


@click.command(help=__doc__)
@click.argument("checkpoint", type=click.Path(path_type=Path))
@click.option("--epochs", default=3, show_default=True)
@click.option("--bfloat16", is_flag=True, help="Faster on a processor that has it, else slower.")
@click.option(
    "--cache", "folder", type=click.Path(path_type=Path), help="A folder to keep vectors in."
)
def main(checkpoint: Path, epochs: int, bfloat16: bool, folder: Path | None) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    tokenizer = Tokenizer.from_file(hf_hub_download(BASE, TOKENIZER)).compile()
    tokenize = cache(lambda text: tokens_of(tokenizer, text))
    base = load_file(hf_hub_download(BASE, WEIGHTS))
    network = Network(base, torch.bfloat16 if bfloat16 else torch.float32)
    chance = random.Random(0)
    groups, chats = Groups(chance), asyncio.run(read_chats(folder))

    def epoch() -> list[Example]:
        return [*groups, *(each for chat in chats for each in chat.examples(chance))]

    steps = [batch for _ in range(epochs) for batch in batches(epoch(), tokenize, chance)]
    train(network, steps, RATE, tokenize, checkpoint)
    # Long texts take long to read, so they are learnt last, and from fewer examples.
    others = [text for chat in chats for text in chat.says]
    last = [lengthened(each, others, chance) for each in epoch() if chance.random() < LAST_SHARE]
    before = torch.load(checkpoint)
    train(network, batches(last, tokenize, chance), LAST_RATE, tokenize, checkpoint)
    # A point between the two does better on new chats than either.
    after = network.state_dict()
    torch.save({name: before[name].lerp(after[name], LAST_WEIGHT) for name in after}, checkpoint)


def train(
    network: Network, steps: list[list[Example]], rate: float, tokenize: Tokenize, checkpoint: Path
) -> None:
    optimizer = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP, 1, (1 - step / len(steps)) / 0.8)
    )
    losses = []
    for step, batch in enumerate(steps, 1):
        inputs, labels = tensors(batch, tokenize)
        known = (labels != UNKNOWN).float()
        loss = functional.binary_cross_entropy_with_logits(
            network(*inputs), labels.clamp(min=0), known, reduction="none"
        ).sum(0)
        (loss @ LOSS_WEIGHTS).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.sum().item() / known.sum().item())
        if step % 100 == 0 or step == len(steps):
            click.echo(f"Step {step} of {len(steps)}: loss {np.mean(losses[-100:]):.3f}")
            torch.save(network.state_dict(), checkpoint)


if __name__ == "__main__":
    main()
