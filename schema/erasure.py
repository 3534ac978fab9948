"""The payload of the mutations that erase."""

import strawberry

from engine.erasure.erased import MAX_IDS, Erased
from schema.fields import described, from_attributes


@strawberry.type(description="The outcome of an erasure.")
class ForgetPayload:
    count: int = described("How many were erased, not counting what went with them.")
    ids: list[strawberry.ID] = described(
        f"The records that this call erased, with those that went with them; at most {MAX_IDS:,}."
    )
    truncated: bool = described("More went than `ids` has, so a cache should read again.")

    @staticmethod
    def of(erased: Erased) -> "ForgetPayload":
        return from_attributes(ForgetPayload, erased)
