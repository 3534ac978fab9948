"""The parts that the patterns of requests share."""

import re

ASKING = r"""(?:^\W*+|, |\b(?:please|pls|kindly|(?:can|could|would|will) (?:you|u)|you to
    |help me(?: to)?|let[’']s) )(?:(?:ok|okay|now|just|also|then|and|so|please|quickly),? ){0,3}"""
LANGUAGE = r"""(?:english|french|german|spanish|italian|portuguese|dutch|polish|russian|turkish
    |arabic|hindi|chinese|mandarin|japanese|korean|swedish|greek)"""


def pattern(source: str) -> re.Pattern[str]:
    """Spaces are literal, and line breaks with their indentation are left out."""
    return re.compile(re.sub(r"\n *", "", source), re.I)
