from datetime import datetime
from functools import partial

import click
from click.core import ParameterSource

from server.cli.erasures import Erasure, of_filter, of_ids, of_scope
from server.cli.options import api_options, not_blank, reach_option, scope_option
from server.cli.terminal import can_ask, confirm, note, show, show_json
from server.core.errors import CommandError
from server.remote.client import ApiClient, ApiError, Json


def _once(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Click would otherwise keep the last value, and drop the others without a word."""
    not_blank(context, option, values)
    if len(values) > 1:
        raise click.BadParameter("can be given only once")
    return next(iter(values), None)


def _time(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> datetime | None:
    value = _once(context, option, values)
    try:
        return None if value is None else datetime.fromisoformat(value)
    except ValueError:
        raise click.BadParameter("must look like 2025-03-01 or 2025-03-01T09:30Z") from None


_name_option = partial(click.option, multiple=True, metavar="NAME", callback=_once)
_time_option = partial(click.option, multiple=True, metavar="TIME", callback=_time)


@click.command("forget")
@click.argument("ids", nargs=-1, metavar="[ID]...", callback=not_blank)
@scope_option
@reach_option(default="exact", choices=("EXACT", "WITH_DESCENDANTS"))
@_name_option("--session", help="Memories in this session.")
@_name_option("--speaker", help="Memories with this speaker.")
@click.option(
    "--tag",
    "tags",
    multiple=True,
    metavar="TAG",
    callback=not_blank,
    help="Memories with this tag; repeat it to require several.",
)
@_time_option("--since", help="Memories from this day or time on.")
@_time_option("--until", help="Memories before this day or time.")
@click.option("--all", "whole", is_flag=True, help="The whole scope, and those below it.")
@click.option("--revoke-keys", is_flag=True, help="With --all, also end those scopes' keys.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as one JSON object.")
@api_options
def forget_command(
    api: ApiClient,
    ids: tuple[str, ...],
    scope: list[str],
    reach: str,
    whole: bool,
    revoke_keys: bool,
    yes: bool,
    as_json: bool,
    **filter_options: object,
) -> None:
    """Erase records by ID, the memories that match a filter, or a whole scope.

    It counts what will go, and asks first. Erasing cannot be undone.
    """
    conditions = {name: value for name, value in filter_options.items() if value}
    _check_usage(ids, conditions, scope, reach, whole, revoke_keys)
    if ids:
        erasure = of_ids(api, ids)
    elif conditions:
        erasure = of_filter(api, scope, reach, conditions)
    else:
        erasure = of_scope(api, scope, revoke_keys)
    for record_id in erasure.unknown_ids:
        note(f"No record has the id {record_id}.")
    if erasure.is_empty:
        note(f"Nothing to erase: found {erasure.what}.")
        outcome: Json = {"count": 0, "ids": [], "truncated": False}
    else:
        note(f"This erases {erasure.what}. {erasure.besides}")
        if not yes:
            _ask(erasure)
        outcome = _erase(erasure)
    if as_json:
        show_json(outcome)
    else:
        show(f"Erased {erasure.counted(outcome['count'])}.")
    if erasure.unknown_ids:
        raise click.exceptions.Exit(1)


def _check_usage(
    ids: tuple[str, ...],
    conditions: Json,
    scope: list[str],
    reach: str,
    whole: bool,
    revoke_keys: bool,
) -> None:
    """No option is ignored, since whoever gave it expects it to limit the erasure."""
    has_reach = click.get_current_context().get_parameter_source("reach") != ParameterSource.DEFAULT
    if sum(map(bool, (ids, conditions, whole))) != 1:
        raise click.UsageError("Give exactly one of: ids, a filter such as --tag, or --all.")
    if not all(segment.strip() for segment in scope):
        raise click.BadParameter("cannot be blank", param_hint="'--scope'")
    if ids and (scope or has_reach):
        raise click.UsageError("An id names its record in any scope; give no --scope or --reach.")
    if revoke_keys and not whole:
        raise click.UsageError("--revoke-keys needs --all.")
    if whole and not scope:
        raise click.UsageError("--all needs a --scope: the root cannot be forgotten.")
    if not scope and reach != "EXACT":
        raise click.UsageError("--reach with-descendants needs a --scope, or it takes every scope.")
    if whole and has_reach and reach == "EXACT":
        raise click.UsageError("--all also erases the scopes below, so its reach cannot be exact.")


def _ask(erasure: Erasure) -> None:
    if not can_ask():
        raise CommandError("Nothing was erased: there is no terminal to ask in. Give --yes.")
    for line in erasure.examples:
        note(f"- {line}")
    note("History goes too, and so does whatever was derived from this alone.")
    if not confirm("It cannot be undone. Erase?"):
        raise CommandError("Nothing was erased.")
    erasure.check_again()


def _erase(erasure: Erasure) -> Json:
    unfinished = "Some of it may have been erased; run the command again to finish."
    try:
        return erasure.run()
    except KeyboardInterrupt:
        note(unfinished)
        raise
    except ApiError as error:
        if error.code in ("UNAUTHENTICATED", "FORBIDDEN", "BAD_INPUT"):
            raise
        raise CommandError(f"{error.message} {unfinished}") from None
