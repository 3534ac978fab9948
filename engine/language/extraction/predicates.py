"""The predicates that rules can find, and the English that states each.

In a pattern, words are in lower case, a name is `<n>`, and "I'm" is `i 'm`.
"""

EXCLUSIVE = frozenset(["lives_in"])

_BE = r"(?:am|'m|is|'s|are)(?: also| still| now| currently| actually| originally)?"
_HAVE = r"(?:have|'ve|has|'s)"
_LATELY = r"(?:last (?:week|month)|yesterday|this (?:week|month|year))"
_OCCUPATION = (
    r"(?:an?|the) (?:\w+ ){0,2}(?:engineer|developer|designer|manager|analyst|scientist|nurse"
    r"|doctor|teacher|professor|researcher|lawyer|consultant|director|intern|accountant|chef"
    r"|editor|recruiter|architect|founder|ceo|cto|cfo)"
)

# What may stand between a subject and its object.
VERBS = {
    "lives_in": [
        rf"(?:lives?|resides?|{_BE} living|{_HAVE} been living)(?: here| alone)? in",
        rf"{_HAVE} lived in(?= <\d+> since)",
        rf"(?:{_HAVE} (?:just |recently )?|just |recently )moved to",
        rf"moved to(?= <\d+> (?:[.!] |$|{_LATELY}))",
    ],
    "based_in": [rf"{_BE} (?:based|located|headquartered) in"],
    "works_at": [
        rf"(?:works?|{_BE} working|{_HAVE} been working)"
        r"(?: as an?(?: \w+){1,3}| remotely)? (?:at|for)",
        rf"{_BE} (?:employed (?:at|by)|{_OCCUPATION} at)",
    ],
    "works_on": [rf"(?:works?|{_BE} working) on"],
    "works_with": [r"works? with"],
    "reports_to": [r"reports? to"],
    "studies_at": [rf"(?:stud(?:y|ies)|{_BE} studying)(?: \w+){{0,2}} at", rf"{_BE} a student at"],
    "comes_from": [rf"(?:{_BE}|(?:originally )?comes?) from"],
    "born_in": [r"was born (?:and raised )?in"],
    "married_to": [rf"{_BE} married to"],
    "member_of": [rf"{_BE} a member of", r"plays? for"],
    "likes": [r"(?:like|love|adore|enjoy)s?", rf"{_BE} an? (?:big |huge )?fan of"],
    "dislikes": [r"(?:dislike|hate)s?"],
    "uses": [r"uses?"],
}

RELATIONSHIP_ADJECTIVES = (
    "best|good|close|dear|little|big|baby|older|younger|oldest|youngest|elder|eldest|twin|new"
    "|lovely|wonderful|beautiful|sweet|cute|childhood|other|pet|two|three"
)

_RELATIONSHIP_NOUNS = {
    "has_sister": "sister",
    "has_brother": "brother",
    "has_mother": "mother mom mum",
    "has_father": "father dad",
    "has_daughter": "daughter",
    "has_son": "son",
    "has_child": "child kid",
    "has_grandmother": "grandmother grandma",
    "has_grandfather": "grandfather grandpa",
    "has_aunt": "aunt",
    "has_uncle": "uncle",
    "has_cousin": "cousin",
    "has_niece": "niece",
    "has_nephew": "nephew",
    "married_to": "wife husband spouse",
    "has_partner": "partner girlfriend boyfriend fiance fiancé fiancee fiancée",
    "has_friend": "friend buddy",
    "has_roommate": "roommate flatmate housemate",
    "has_neighbor": "neighbor neighbour",
    "has_pet": "dog puppy pup cat kitten rabbit hamster parrot turtle snake horse pet",
    "works_with": "colleague coworker teammate",
    "reports_to": "boss manager supervisor",
}
# The noun in "my sister Bea", and the predicate that it gives.
RELATIONSHIPS = {
    word: predicate for predicate, words in _RELATIONSHIP_NOUNS.items() for word in words.split()
}
