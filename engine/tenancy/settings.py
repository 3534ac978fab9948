"""Settings of a scope, which the scopes below it inherit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from engine.core.errors import BadInput
from engine.core.rights import Rights, Role
from engine.core.scope import ScopeSet, lineage
from engine.records.document import known_fields
from engine.store.layout import SCOPE_SETTINGS
from engine.store.store import Store
from engine.store.transaction import Transaction

_DURATIONS = {
    "retention_seconds": "retentionSeconds",
    "consolidate_every_seconds": "consolidateEverySeconds",
}


@dataclass(frozen=True)
class ScopeSettings:
    """The settings in force in one scope."""

    retention_seconds: int = 0
    extract_entities: bool = True
    extract_assistant_entities: bool = False
    form_episodes: bool = True
    consolidate_every_seconds: int = 0
    own: dict[str, Any] = field(default_factory=dict)
    """The settings that the scope makes itself."""

    @property
    def retention(self) -> timedelta | None:
        return timedelta(seconds=self.retention_seconds) or None


class SettingsStore:
    """Reads and changes scopes' settings, resolving inheritance."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def read(self, rights: Rights, scope: Sequence[str]) -> ScopeSettings:
        return await self.in_force(rights.readable(scope).scopes[0])

    async def in_force(self, scope: str) -> ScopeSettings:
        """Read each time, so that a change applies on every server from its next write."""
        query = ScopeSet(tuple(lineage(scope))).query()
        settings = ScopeSettings()
        for found in await self._store[SCOPE_SETTINGS].find(query).sort("scope").to_list(None):
            values = known_fields(ScopeSettings, found["values"])
            settings = replace(settings, **values, own=values if found["scope"] == scope else {})
        return settings

    async def configure(
        self, rights: Rights, scope: Sequence[str], changes: Mapping[str, Any]
    ) -> ScopeSettings:
        """A change to None makes the scope inherit that setting again."""
        target = rights.writable(scope, Role.ADMIN)
        for name, spelled in _DURATIONS.items():
            if (seconds := changes.get(name) or 0) < 0:
                raise BadInput(f"settings.{spelled}: must be at least 0, got {seconds}")

        async def store_changes(transaction: Transaction) -> None:
            [stored] = await transaction.documents(SCOPE_SETTINGS, {}) or [{}]
            stored.pop("is_migrated", None)
            merged = {**stored.get("values", {}), **changes}
            if values := {name: value for name, value in merged.items() if value is not None}:
                document = stored | {"_id": target, "scope": target, "values": values}
                await transaction.put(SCOPE_SETTINGS, [document])
            else:
                await transaction.delete(SCOPE_SETTINGS, {})
                await transaction.release_if_empty()

        await self._store.write(target, store_changes)
        return await self.in_force(target)
