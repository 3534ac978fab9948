import click

from server.cli.options import api_options
from server.cli.terminal import show, show_json
from server.core.text import plain
from server.remote.client import ApiClient

STATUS = """{ status {
  version mongoVersion formatVersion model modelState parserState feedLagSeconds
  oplogWindowSeconds subscribers pendingJobs failedJobs indexBytes attention
} }"""


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print the status as JSON.")
@api_options
def status_command(api: ApiClient, as_json: bool) -> None:
    """Show how a running server is doing, and what needs attention."""
    status = api.execute(STATUS)["status"]
    if as_json:
        show_json(status)
        return
    window = status["oplogWindowSeconds"]
    rows = [
        ("Reverie", f"{status['version']}, stored format {status['formatVersion']}"),
        ("MongoDB", status["mongoVersion"]),
        ("Model", f"{status['model']} ({status['modelState'].lower()})"),
        ("Parser", status["parserState"].lower()),
        ("Feed lag", f"{status['feedLagSeconds']:.1f} s"),
        ("Oplog window", "not readable" if window is None else _duration(window)),
        ("Subscribers", f"{status['subscribers']:,}"),
        ("Jobs", f"{status['pendingJobs']:,} pending, {status['failedJobs']:,} failed"),
        ("Recall index", f"{status['indexBytes'] / 2**20:,.1f} MB"),
        *(("Attention", concern) for concern in status["attention"] or ["nothing needs it"]),
    ]
    for label, value in rows:
        show(f"{label:<14}{plain(value)}")


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} seconds"
