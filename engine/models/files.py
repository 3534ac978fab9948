"""Finds a model's files in a folder, in the Hugging Face cache, or else on the hub."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from engine.core.background import on_daemon_thread
from engine.models.errors import ModelFailure

logger = logging.getLogger(__name__)

GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"


async def fetch(model: str, *names: str) -> Path:
    return await on_daemon_thread(lambda: locate(model, *names))


def locate(model: str, *names: str) -> Path:
    """The first of these files that a model has. The network is used only if none is cached."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return _in_folder(folder, names)
    if folder.is_absolute() or model.startswith("."):
        raise ModelFailure(f"there is no folder {folder}")
    return _from_hub(model, names)


def _in_folder(folder: Path, names: Sequence[str]) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise ModelFailure(f"{folder} has no {' or '.join(names)}")


def _from_hub(model: str, names: Sequence[str]) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        for name in names:
            if isinstance(cached := try_to_load_from_cache(model, name), str):
                return Path(cached)
    except errors.HFValidationError:
        raise ModelFailure("it is neither a folder nor a hub name such as owner/model") from None
    reason = f"it has no {' or '.join(names)}"
    for name in names:
        logger.info("Downloading %s of %s; this happens once", name, model)
        try:
            # The hub's client draws the progress bar.
            return Path(hf_hub_download(model, name))
        except errors.RemoteEntryNotFoundError:
            continue
        except errors.RepositoryNotFoundError:
            raise ModelFailure("the hub has no such model, or it needs HF_TOKEN") from None
        except errors.LocalEntryNotFoundError:
            # A mirror may refuse one file and serve the next.
            reason = "it is not cached, and the hub is out of reach or refused it"
    raise ModelFailure(reason)
