import click

from engine.core.clock import format_time
from engine.core.rights import ALL_RIGHTS, Role
from engine.core.scope import decode
from engine.store.paging import PageRequest
from engine.store.store import Store
from engine.tenancy.keys import Key, Keys, is_token
from server.cli.admin import with_store
from server.cli.options import scope_option
from server.cli.terminal import note, show, show_json
from server.core.errors import CommandError
from server.core.text import plain, scope_name

PAGE = 1000


@click.group("keys")
def keys_command() -> None:
    """Make, list and revoke keys, whether or not the server is running."""


@keys_command.command("create")
@click.option("--role", type=click.Choice(Role, case_sensitive=False), required=True)
@scope_option
@click.option(
    "--reads-ancestors", is_flag=True, help="Let it read what the scopes above it hold themselves."
)
@click.option("--name", help="What it is for, to tell it from others.")
@with_store
async def create(
    store: Store, role: Role, scope: list[str], reads_ancestors: bool, name: str | None
) -> None:
    """Print a new key, this once. From the first key on, every request needs one."""
    key, secret = await Keys(store).create(
        ALL_RIGHTS, role, scope, reads_ancestors=reads_ancestors, name=name
    )
    note(f"Made {key.id}: {_describe_rights(key)}. Keep the key now, for only its hash is stored.")
    show(secret)


@keys_command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object a line.")
@with_store
async def list_keys(store: Store, as_json: bool) -> None:
    """List the keys, oldest first, without their secrets."""
    request = PageRequest(PAGE)
    while keys := (await Keys(store).page(ALL_RIGHTS, request)).items:
        for key in keys:
            if as_json:
                show_json(_as_json(key))
            else:
                state = "revoked" if key.revoked_at else "active "
                described = plain(
                    f"{_describe_rights(key)} ({key.name})" if key.name else _describe_rights(key)
                )
                show(f"{key.id}  {state}  {key.created_at:%Y-%m-%d}  {described}")
        request = PageRequest(PAGE, after=keys[-1].sort_key)


@keys_command.command("revoke")
@click.argument("key_id", metavar="ID")
@with_store
async def revoke(store: Store, key_id: str) -> None:
    """End a key, named by its id or given whole, with its tokens and subscriptions."""
    keys = Keys(store)
    if is_token(key_id):
        raise CommandError("That is a token, which ends with its key or when it expires.")
    if not key_id.startswith("key_"):
        key_id = (await keys.verify(key_id)).key_id
    note(f"Revoked {(await keys.revoke(ALL_RIGHTS, key_id)).id}.")


def _describe_rights(key: Key) -> str:
    above = ", reading its ancestors" if key.reads_ancestors else ""
    return f"{key.role.name.lower()} in {scope_name(decode(key.scope))}{above}"


def _as_json(key: Key) -> dict[str, object]:
    return {
        "id": key.id,
        "name": key.name,
        "role": key.role.name,
        "scope": decode(key.scope),
        "readsAncestors": key.reads_ancestors,
        "createdAt": format_time(key.created_at),
        "revokedAt": key.revoked_at and format_time(key.revoked_at),
    }
