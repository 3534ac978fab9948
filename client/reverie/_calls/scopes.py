"""Whole scopes, and tokens for them."""

from reverie._calls.call import PAGED, SCOPE, SPAN, Call, Operation
from reverie._calls.shapes import COUNT, one, page
from reverie.inputs import Reach, Role, Scope
from reverie.models import ChildScope, Page, Stats, Token

STATS = Operation("query", "stats", one(Stats), **SPAN)
SCOPES = Operation("query", "scopes", page(ChildScope), **SCOPE, **PAGED)
FORGET_SCOPE = Operation("mutation", "forgetScope", COUNT, **SCOPE, revokeKeys="Boolean")
CREATE_TOKEN = Operation(
    "mutation",
    "createToken",
    one(Token),
    **SCOPE,
    role="Role",
    readsAncestors="Boolean",
    ttlSeconds="Int",
)


def stats(*, scope: Scope, reach: Reach = "EXACT") -> Call[Stats]:
    """How many records a scope has, and how much work on them is still open."""
    return STATS(scope=scope, reach=reach)


def scopes(
    *,
    scope: Scope,
    first: int = 20,
    after: str | None = None,
    last: int | None = None,
    before: str | None = None,
    total_count: bool = False,
) -> Call[Page[ChildScope]]:
    """A page of the scopes one level below this one."""
    return SCOPES(
        scope=scope,
        first=first,
        after=after,
        last=last,
        before=before,
        total_count=total_count,
    )


def forget_scope(*, scope: Scope, revoke_keys: bool = False) -> Call[int]:
    """Erase all that a scope and those below it hold. Returns how many memories went.

    `revoke_keys` also ends the keys and tokens that are confined to those scopes.
    """
    return FORGET_SCOPE(scope=scope, revoke_keys=revoke_keys or None, repeatable=True)


def create_token(
    *, scope: Scope, role: Role = "READ", reads_ancestors: bool = False, ttl_seconds: int = 900
) -> Call[Token]:
    """Make a token for a browser, with no more rights than this client's key."""
    # Nobody has the secret of a token whose answer was lost, and it expires.
    return CREATE_TOKEN(
        scope=scope,
        role=role,
        reads_ancestors=reads_ancestors,
        ttl_seconds=ttl_seconds,
        repeatable=True,
    )
