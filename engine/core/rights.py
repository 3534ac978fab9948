"""What a caller may do. Every access to a scope, by name or by a record's id, is checked here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum

from engine.core import scope as scopes
from engine.core.errors import BadInput, Forbidden
from engine.core.scope import Reach, ScopeSet

OPEN = "open"
"""The key id of a caller who needed no key."""


class Role(Enum):
    """What a key may do. Each role includes those before it."""

    READ = "READ"
    WRITE = "WRITE"
    ADMIN = "ADMIN"

    def includes(self, other: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)


@dataclass(frozen=True, slots=True)
class Rights:
    """A caller's role and scope. Its methods check a requested scope against them."""

    role: Role
    scope: str = scopes.ROOT
    reads_ancestors: bool = False
    key_id: str = field(default=OPEN, compare=False)
    """The key that grants these rights, or that minted the token which does."""
    expires_at: datetime | None = field(default=None, compare=False)
    """Set for a token, and only for a token."""
    token_id: str | None = field(default=None, compare=False)

    def require(self, role: Role) -> None:
        if not self.role.includes(role):
            raise Forbidden(f"this needs the role {role.name}; the key has {self.role.name}")

    def require_root(self, role: Role) -> None:
        """For what concerns the whole deployment."""
        self.require(role)
        self.check_owned(scopes.ROOT)

    def narrowed(self, role: Role, segments: Sequence[str], *, reads_ancestors: bool) -> "Rights":
        """Rights for a new key or token, which are never more than these."""
        if self.expires_at is not None:
            raise Forbidden("a token cannot make keys or tokens; use a key")
        scope = self.writable(segments, role)
        if reads_ancestors and not self.can_read(scopes.ROOT):
            raise Forbidden("readsAncestors: this key cannot read its own ancestors")
        return Rights(role, scope, reads_ancestors)

    def owns(self, scope: str) -> bool:
        return scope.startswith(self.scope)

    def can_read(self, scope: str) -> bool:
        return self.owns(scope) or (self.reads_ancestors and self.scope.startswith(scope))

    def readable(self, segments: Sequence[str], reach: Reach = Reach.EXACT) -> ScopeSet:
        scope = scopes.encode(segments)
        downward = reach is Reach.WITH_DESCENDANTS
        if not (self.owns(scope) if downward else self.can_read(scope)):
            raise self._outside()
        if reach is Reach.WITH_ANCESTORS:
            return ScopeSet(tuple(filter(self.can_read, scopes.lineage(scope))))
        return ScopeSet((scope,), descendants=downward)

    def writable(self, segments: Sequence[str], role: Role = Role.WRITE) -> str:
        self.require(role)
        return self.check_owned(scopes.encode(segments))

    def writable_set(self, segments: Sequence[str], reach: Reach) -> ScopeSet:
        if reach is Reach.WITH_ANCESTORS:
            raise BadInput("reach: a write cannot use WITH_ANCESTORS; name the ancestor instead")
        return ScopeSet((self.writable(segments),), descendants=reach is Reach.WITH_DESCENDANTS)

    def check_owned(self, scope: str) -> str:
        if not self.owns(scope):
            raise self._outside()
        return scope

    def _outside(self) -> Forbidden:
        return Forbidden(f"scope: this key reaches only {scopes.decode(self.scope)} and below")


ALL_RIGHTS = Rights(Role.ADMIN)
