"""Install conda-forge's MongoDB."""

import asyncio
import shutil
import threading
from collections.abc import Callable
from pathlib import Path

import rattler
from rattler import exceptions
from rattler.install import InstallerReporter
from rattler.networking import RetryMiddleware

from server.core.errors import StartupError

CHANNEL = "conda-forge"
_ADVICE = "put mongod 7.0 or later on PATH, or pass --mongo-uri"


def install_mongodb(series: str, prefix: Path, report: Callable[[str], None]) -> None:
    # Kept after a failure, so that the next try fetches only what is missing.
    downloads = prefix.with_name("downloads")
    report(f"Installing MongoDB {series} from conda-forge into {prefix} (first start only).")
    try:
        asyncio.run(_install(series, prefix, downloads, report))
    except (exceptions.SolverError, exceptions.DetectVirtualPackageError):
        raise StartupError(
            f"conda-forge has no MongoDB {series} for this system "
            f"({rattler.Subdir.current()}); {_ADVICE}."
        ) from None
    except (
        exceptions.GatewayError,
        exceptions.FetchRepoDataError,
        exceptions.InstallerError,
        exceptions.IoError,
    ) as error:
        cause = str(error).strip().partition("\n")[0]
        raise StartupError(
            f"Cannot download MongoDB ({cause}); "
            f"check the network and the free disk space, or else {_ADVICE}."
        ) from None
    shutil.rmtree(downloads, ignore_errors=True)
    report("MongoDB is installed.")


async def _install(
    series: str, prefix: Path, downloads: Path, report: Callable[[str], None]
) -> None:
    client = rattler.Client([RetryMiddleware(3)])
    packages = await rattler.solve(
        [CHANNEL],
        [f"mongodb {series}.*"],
        gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    # mypy takes the reporter's optional callbacks, which do nothing, for abstract ones.
    progress = _Progress(packages, report)  # type: ignore[abstract]
    await rattler.install(
        packages,
        prefix,
        cache_dir=downloads / "packages",
        client=client,
        execute_link_scripts=False,
        reporter=progress,
    )


class _Progress(InstallerReporter):
    """Reports each fifth of the whole download. rattler calls it from several threads."""

    def __init__(
        self, packages: list[rattler.RepoDataRecord], report: Callable[[str], None]
    ) -> None:
        self._total_bytes = sum(package.size or 0 for package in packages) or 1
        self._report = report
        self._received: dict[int, int] = {}
        self._fifths_reported = 0
        self._lock = threading.Lock()

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        with self._lock:
            self._received[download_idx] = progress
            received = sum(self._received.values())
            fifths = 5 * received // self._total_bytes
            if fifths > self._fifths_reported:
                self._fifths_reported = fifths
                self._report(
                    f"Downloading MongoDB: {received / 1e6:.0f} of {self._total_bytes / 1e6:.0f} MB"
                )
