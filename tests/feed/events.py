MEMORIES = {"types": ["MEMORY"]}


def summary(changes):
    return [(change["kind"], (change["node"] or {}).get("text")) for change in changes]


def created(*texts):
    return [("CREATED", text) for text in texts]
