"""Finds code and block quotes.

Chat is not CommonMark: a reply may follow a quote with no empty line, a fence may open
mid-line, and much code has no fence. So lines are judged here, not by a Markdown parser.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from engine.language.passages import Span

_CODE = re.compile(
    r"""(?P<fence>```|^[ ]{0,3}~~~)[`~]*+.*?(?:(?P=fence)[`~]*+|\Z)
    | <(?P<tag>pre|code)(?:\ [^<>\n]{0,200})?>.*?(?:</(?P=tag)>|\Z)
    | (?<![\w`])`[^`\n]{1,300}`""",
    re.M | re.S | re.X,
)
_TAGS = "blockquote|quote|document|article|email|text|context|transcript"
_BLOCK_QUOTE = re.compile(
    rf"""\"\"\".*?(?:\"\"\"|\Z)
    | <(?P<tag>{_TAGS})(?:\ [^<>\n]{{0,200}})?>.*?(?:</(?P=tag)>|\Z)
    | ^[ \t]*+>(?![\d:.=_<])[^\n]*""",
    re.M | re.S | re.X,
)
_INDENTED = re.compile(r"(?: {4}|\t)\s*+(?![-*+•]\s|\d+[.)]\s)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s")
_CODE_START = re.compile(
    r"""\s*+(?:
      (?:import\ [\w.]+(?:\ as\ \w+|;)?\s*$|from\ [\w.]+\ import\ |import\ .{1,80}\ from\ ['"])
    | (?:def|function|func|fn)\ \w+\( | class\ \w+[(:] | (?:const|let|var)\ \w+\ ?=
    | \#include\b | \#! | // | /\* | \$\ [a-z] | </?[a-zA-Z!?][^<>]{0,300}>(?:\s*$|.*>\s*$)
    | [{}] \s*+(?:$|["',;)])
    | (?:SELECT|INSERT\ INTO|DELETE\ FROM|CREATE\ TABLE|ORDER\ BY|GROUP\ BY|WHERE)\s
    | [a-z_][\w.\[\]'"\\]*+\ ?[-+]?=\ ?\S | [a-z_][\w.\\]*+\((?!s\))
    | Traceback\ \( | File\ "[^"]*+",\ line | at\ [\w.$<>]++\ ?\(\S*:\d | [\w.]*(?:Error|Exception):
    | "[\w\\ -]{1,40}"\ ?:
    )""",
    re.X,
)
_CODE_END = re.compile(r"(?:[{}]|[)\]\d'\"];|^\s*[\w-]+: ?[^\s]+;)\s*$")
_COMMENT = re.compile(r"\s*(?:#|--) ")


def block_quotes(text: str) -> Iterator[Span]:
    return (found.span() for found in _BLOCK_QUOTE.finditer(text))


def marked_code(text: str) -> Iterator[Span]:
    """Code that is fenced, inline or indented."""
    yield from (found.span() for found in _CODE.finditer(text))
    yield from _indented(text, list(_lines(text)))


def _lines(text: str) -> Iterator[Span]:
    start = 0
    for line in text.split("\n"):
        if line.strip():
            yield start, start + len(line)
        start += len(line) + 1


def _indented(text: str, lines: list[Span]) -> Iterator[Span]:
    """An indented block that is set off from a line above, which is not a list's item."""
    above = None
    for is_indented, group in groupby(lines, lambda line: bool(_INDENTED.match(text, *line))):
        block = list(group)
        if is_indented and above and not _LIST_ITEM.match(text, *above):
            introduced = text[slice(*above)].rstrip().endswith(":")
            if introduced or block[0][0] > above[1] + 1:
                yield block[0][0], block[-1][1]
        above = block[-1]


def bare_code(text: str) -> Iterator[Span]:
    """Lines that read as code, with the comments and indented lines next to them."""
    lines = list(_lines(text))
    written = [text[start:end] for start, end in lines]
    is_code = [bool(_CODE_START.match(line) or _CODE_END.search(line[-80:])) for line in written]
    for order in (range(1, len(lines)), range(len(lines) - 2, -1, -1)):
        for at in order:
            if is_code[at - order.step] and (
                written[at][0] in " \t" or _COMMENT.match(written[at])
            ):
                is_code[at] = True
    for line, span, code in zip(written, lines, is_code, strict=True):
        # A lone line of prose may end in a snippet.
        if code and (len(lines) > 1 or len(line.split()) < 12):
            yield span
