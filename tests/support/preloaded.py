"""What every server loads in its first second. Only the process that forks them imports this."""

import gc
import os

os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import onnxruntime  # noqa: F401
from huggingface_hub import hf_hub_download, try_to_load_from_cache  # noqa: F401

import server.cli.serve  # noqa: F401
from engine.language.extraction.vocabulary import is_inflected
from engine.models.parser import load_parser
from server.cli.main import main

__all__ = ["main"]

is_inflected("words")  # Loads the dictionary.
load_parser()
gc.freeze()
gc.set_threshold(50_000)
