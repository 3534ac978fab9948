"""Finds the parser's model in a folder, or installs it from conda-forge into Reverie's cache."""

import asyncio
import hashlib
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from platformdirs import user_cache_path

from engine.core.background import on_daemon_thread
from engine.models.errors import ModelFailure

logger = logging.getLogger(__name__)

MODEL = "en_core_web_sm-3.8.0"
PACKAGE = "spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0.conda"
URL = f"https://conda.anaconda.org/conda-forge/noarch/{PACKAGE}"
SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_CONFIG = "config.cfg"
_ADVICE = "check the network, or pass --parser-dir"


async def find_model(given: str | None) -> Path:
    """The model's folder. The network is used only if none is given and none is cached."""
    if given:
        return _in_folder(given)
    folder = cached_folder()
    if not (folder / _CONFIG).is_file():
        await asyncio.to_thread(_unpack, await on_daemon_thread(_download), folder)
    return folder


def installed_model() -> Path:
    """`find_model` with no folder given, for callers that may block."""
    folder = cached_folder()
    if not (folder / _CONFIG).is_file():
        _unpack(_download(), folder)
    return folder


def cached_folder() -> Path:
    return user_cache_path("reverie", appauthor=False) / MODEL


def _in_folder(given: str) -> Path:
    """spaCy's own package holds the model one level down."""
    folder = Path(given).expanduser()
    for candidate in (folder, folder / MODEL):
        if (candidate / _CONFIG).is_file():
            return candidate
    raise ModelFailure(
        f"{folder} has no {_CONFIG}" if folder.is_dir() else f"there is no folder {folder}"
    )


def _download() -> bytes:
    try:
        response = httpx.get(URL, follow_redirects=True, timeout=30)
    except httpx.HTTPError as error:
        raise ModelFailure(
            f"it is not cached, and conda-forge is out of reach ({type(error).__name__}); {_ADVICE}"
        ) from None
    if not response.is_success:
        raise ModelFailure(f"conda-forge answered {response.status_code}; {_ADVICE}")
    if hashlib.sha256(response.content).hexdigest() != SHA256:
        raise ModelFailure(f"the download has the wrong checksum; {_ADVICE}")
    return response.content


def _unpack(package: bytes, folder: Path) -> None:
    """The folder appears by one rename, so it is whole, whoever else is installing it."""
    # rattler is large, and only the first start needs it.
    from rattler.package_streaming import extract

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f"{MODEL}-", dir=folder.parent) as name:
            staging = Path(name)
            (staging / PACKAGE).write_bytes(package)
            extract(staging / PACKAGE, staging / "package")
            (staging / "package/site-packages/en_core_web_sm" / MODEL).rename(folder)
    except OSError as error:
        if not (folder / _CONFIG).is_file():
            raise ModelFailure(
                f"it cannot be installed in {folder} ({error.strerror or error}); "
                "make that possible, or pass --parser-dir"
            ) from None
    else:
        logger.info("Installed the parser's model from conda-forge in %s", folder)
