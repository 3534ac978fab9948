"""What a caller may do. Every way to a scope, by name or by a record's id, leads through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from engine import scope as scopes
from engine.errors import BadInput, Forbidden
from engine.scope import Reach, Span


class Role(Enum):
    READ = "READ"
    WRITE = "WRITE"
    ADMIN = "ADMIN"

    def includes(self, other: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)


@dataclass(frozen=True, slots=True)
class Rights:
    role: Role
    scope: str = scopes.ROOT
    reads_ancestors: bool = False

    def require(self, role: Role) -> None:
        if not self.role.includes(role):
            raise Forbidden(f"this needs the role {role.name}; the key has {self.role.name}")

    def owns(self, scope: str) -> bool:
        return scope.startswith(self.scope)

    def can_read(self, scope: str) -> bool:
        return self.owns(scope) or (self.reads_ancestors and self.scope.startswith(scope))

    def readable(self, segments: Sequence[str], reach: Reach = Reach.EXACT) -> Span:
        scope = scopes.encode(segments)
        downward = reach is Reach.WITH_DESCENDANTS
        if not (self.owns(scope) if downward else self.can_read(scope)):
            raise self._outside()
        if reach is Reach.WITH_ANCESTORS:
            return Span(tuple(filter(self.can_read, scopes.lineage(scope))))
        return Span((scope,), descendants=downward)

    def writable(self, segments: Sequence[str], role: Role = Role.WRITE) -> str:
        self.require(role)
        return self.check_owned(scopes.encode(segments))

    def writable_span(self, segments: Sequence[str], reach: Reach) -> Span:
        if reach is Reach.WITH_ANCESTORS:
            raise BadInput("reach: a write cannot use WITH_ANCESTORS; name the ancestor instead")
        return Span((self.writable(segments),), descendants=reach is Reach.WITH_DESCENDANTS)

    def check_owned(self, scope: str) -> str:
        if not self.owns(scope):
            raise self._outside()
        return scope

    def _outside(self) -> Forbidden:
        return Forbidden(f"scope: this key reaches only {scopes.decode(self.scope)} and below")


ALL_RIGHTS = Rights(Role.ADMIN)
