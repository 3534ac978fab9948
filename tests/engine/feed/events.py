from engine.feed import ChangeKind

MEMORIES = {"types": ["MEMORY"]}


def summary(changes):
    return [(change["kind"], (change["node"] or {}).get("text")) for change in changes]


def created(*texts):
    return [("CREATED", text) for text in texts]


async def until_checkpoint(changes):
    """From the engine: each change's kind and text, as they are at the moment of sending."""
    sent = []
    while (change := await anext(changes)).kind is not ChangeKind.CHECKPOINT:
        sent.append((change.kind.name, change.record and change.record.text))
    return sent
