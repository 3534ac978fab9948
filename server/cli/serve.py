import os
from typing import Any

import click

from engine.assembly import EngineSettings
from server.cli.settings_options import options_for, settings_from
from server.core.errors import StartupError
from server.core.settings import DatabaseSettings, ServerSettings
from server.run import Configuration, run

GROUPS = (ServerSettings, DatabaseSettings, EngineSettings)


@click.command("serve", params=[option for group in GROUPS for option in options_for(group)])
def serve_command(**values: Any) -> None:
    """Run the server, and MongoDB with it unless --mongo-uri names one.

    Set REVERIE_ADMIN_KEY to require a key. It has no flag, since other users can read those.
    """
    admin_key = os.environ.get("REVERIE_ADMIN_KEY", "").strip() or None
    if admin_key and not (admin_key.isascii() and admin_key.isprintable() and " " not in admin_key):
        raise click.ClickException(
            "REVERIE_ADMIN_KEY must be ASCII with no spaces, to fit a header."
        )
    try:
        run(
            Configuration(
                settings_from(ServerSettings, values),
                settings_from(DatabaseSettings, values),
                settings_from(EngineSettings, values),
                admin_key,
            )
        )
    except StartupError as error:
        raise click.ClickException(str(error)) from None
