"""Spells out an author's short answer to their own question: "Do you like jazz? I do."."""

import regex

_PAIR = regex.compile(
    r"(?:\w+[ ,]+){0,3}?(?:are you (?P<state>[^?,.]{2,40})"
    r"|do you (?P<verb>\w+)(?: any)?(?P<object> [^?,.]{2,40}?)?(?: too)?)\?+ +"
    r"(?:because )?i (?:sure |really |certainly )?"
    r"(?:(?P<auxiliary>do|am)(?P<denial> not|n't)?(?: too| myself| a lot| all the time| sometimes)?"
    r"|(?:have|own) (?P<count>one|two|three|four|five|six|several|many|a few|\d\d?)"
    r"(?: of them| myself)?)[.!]*",
    regex.I,
)
_MINE = regex.compile(
    r"(?:\w+[ ,]+){0,3}?(?:(?:what|who)(?:'?s| is| are) your|do you have an?) "
    r"(?P<kind>fav\w*(?: \w+){0,3})\?+ +mine (?P<answer>(?:is|are|would be) [^?]{2,80})",
    regex.I,
)
_PERSONAL = regex.compile(r"\b(?:i|me|my|you|your|or)\b", regex.I)


def short_answer(text: str) -> str | None:
    """The statement that a question with its answer amounts to."""
    if "?" in text and (mine := _MINE.fullmatch(text)):
        return f"My {mine['kind']} {mine['answer']}"
    pair = _PAIR.fullmatch(text) if "?" in text else None
    if not pair or _PERSONAL.search(pair["state"] or pair["object"] or ""):
        return None
    auxiliary, denial = (pair["auxiliary"] or "").lower(), " not" if pair["denial"] else ""
    if pair["state"]:
        return f"I am{denial} {pair['state']}" if auxiliary == "am" else None
    if auxiliary == "do":
        return f"I{' do not' if denial else ''} {pair['verb']}{pair['object'] or ''}"
    is_counted = pair["count"] and pair["object"] and pair["verb"] in ("have", "like", "own")
    return f"I have {pair['count']}{pair['object']}" if is_counted else None
