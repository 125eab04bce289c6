"""The options and the text that both examples read."""

import argparse
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoTokenizer

WINDOW = 128


def common_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("train", type=Path, help="a text file to train on")
    parser.add_argument("test", type=Path, help="a text file that is only scored")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name or a folder")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="one run for each")
    parser.add_argument("--device", default="cpu", help="as PyTorch names it")
    parser.add_argument("--every", type=int, help="steps between turns; unset, the cap chooses")
    return parser


def read_windows(path: Path, model: str, count: int | None = None) -> Tensor:
    """Cuts a text into rows of WINDOW tokens, and keeps `count` of them, evenly spread."""
    tokenizer = AutoTokenizer.from_pretrained(model)
    tokens = tokenizer(path.read_text(encoding="utf-8-sig"), verbose=False)["input_ids"]
    whole = len(tokens) // WINDOW
    if whole == 0:
        raise SystemExit(f"{path} has {len(tokens)} tokens, and at least {WINDOW} are needed")
    windows = torch.tensor(tokens[: whole * WINDOW]).view(whole, WINDOW)
    kept = min(count or whole, whole)
    return windows[torch.arange(kept) * whole // kept]
