from dataclasses import dataclass, field

from server.core.text import counted, scope_name


@dataclass
class SyncReport:
    """What one sync did. Its paths are relative to the folder, and not escaped for a terminal."""

    name: str
    scope: list[str]
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    """The old path, by the new."""
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """The cause, by path. What the scope held of these files and folders stays."""
    warnings: list[tuple[str, str]] = field(default_factory=list)

    def summary(self) -> str:
        counts = {
            "added": len(self.added),
            "updated": len(self.updated),
            "renamed": len(self.renamed),
            "removed": len(self.removed),
            "unchanged": self.unchanged,
            "skipped": len(self.skipped),
        }
        parts = [
            f"{number:,} {word}" if position else f"{counted(number, 'file')} {word}"
            for position, (word, number) in enumerate(each for each in counts.items() if each[1])
        ]
        outcome = ", ".join(parts) or "no .md or .txt files"
        return f"Synced {self.name} to {scope_name(self.scope)}: {outcome}."

    def problems(self) -> list[str]:
        return [
            *(f"Skipped {path}: {cause}." for path, cause in sorted(self.skipped.items())),
            *(f"{path}: {warning}." for path, warning in sorted(self.warnings)),
        ]
