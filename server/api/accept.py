"""Chooses an answer's media type from the request's Accept header."""

from dataclasses import dataclass
from functools import lru_cache
from urllib.request import parse_http_list

JSON = "application/json"
GRAPHQL_RESPONSE = "application/graphql-response+json"
EVENT_STREAM = "text/event-stream"

MAX_HEADER_LENGTH = 2000
"""The rest is not read, since this runs before the caller is known."""


@dataclass(frozen=True, slots=True)
class Accepted:
    """What a caller can read."""

    json_type: str
    """For one result or a refusal. It is `JSON` if the caller accepts neither kind."""
    allows_stream: bool
    prefers_stream: bool


def negotiate(headers: list[str]) -> Accepted:
    return _negotiate(",".join(headers)[:MAX_HEADER_LENGTH])


@lru_cache(64)
def _negotiate(header: str) -> Accepted:
    """The highest weight wins, then a name over a wildcard, then the first listed."""
    weights = _weights(header)
    listed = list(weights)
    ranks: dict[str, tuple[float, int, int]] = {}
    for offer, ranges in (
        (JSON, (JSON, "application/*", "*/*")),
        (GRAPHQL_RESPONSE, (GRAPHQL_RESPONSE, "application/*", "*/*")),
        # curl and fetch send a wildcard unasked, and would wait for ever on a stream.
        (EVENT_STREAM, (EVENT_STREAM,)),
    ):
        closest = next((each for each in ranges if each in weights), None)
        if closest and weights[closest]:
            ranks[offer] = -weights[closest], ranges.index(closest), listed.index(closest)
    best_first = sorted(ranks, key=ranks.__getitem__)
    return Accepted(
        json_type=next((each for each in best_first if each != EVENT_STREAM), JSON),
        allows_stream=EVENT_STREAM in ranks,
        prefers_stream=best_first[:1] == [EVENT_STREAM],
    )


def _weights(header: str) -> dict[str, float]:
    """Each media range's `q`, in the order listed. Other parameters make no difference here."""
    weights: dict[str, float] = {}
    for item in parse_http_list(header.lower()):
        media_range, *parameters = (part.strip() for part in item.split(";"))
        weight = next((_weight(each[2:]) for each in parameters if each.startswith("q=")), 1.0)
        weights.setdefault(media_range, weight)
    return weights


def _weight(text: str) -> float:
    """One that is no number from 0 to 1 counts as not given."""
    try:
        weight = float(text)
    except ValueError:
        return 1.0
    return weight if 0 <= weight <= 1 else 1.0
