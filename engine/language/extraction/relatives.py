"""The nouns for what someone is to someone else, as in "my sister Bea"."""

# Nouns between two commas are synonyms.
_NOUNS = {
    "has_sister": "sister sis, stepsister",
    "has_brother": "brother, stepbrother",
    "has_mother": "mother mom mum mam mommy mummy, stepmother stepmom",
    "has_father": "father dad daddy, stepfather stepdad",
    "has_daughter": "daughter, stepdaughter",
    "has_son": "son, stepson",
    "has_child": "child kid, toddler, baby, twin",
    "has_grandmother": "grandmother grandma granny nana",
    "has_grandfather": "grandfather grandpa grandad granddad",
    "has_aunt": "aunt auntie",
    "has_uncle": "uncle",
    "has_cousin": "cousin",
    "has_niece": "niece",
    "has_nephew": "nephew",
    "has_relative": """parent, sibling, grandparent, grandchild grandkid, grandson, granddaughter,
        mother-in-law, father-in-law, sister-in-law, brother-in-law, son-in-law, daughter-in-law""",
    "married_to": "wife missus, husband hubby, spouse",
    "has_partner": "partner, girlfriend gf, boyfriend bf, fiance fiancé fiancee fiancée",
    "has_friend": "friend buddy pal bestie",
    "has_roommate": "roommate flatmate housemate",
    "has_neighbor": "neighbor neighbour",
    "has_pet": """dog puppy pup, cat kitten kitty, rabbit bunny, hamster, parrot, turtle, snake,
        horse, pet""",
    "works_with": "colleague coworker co-worker teammate",
    "reports_to": "boss manager supervisor",
}

RELATIONSHIPS = {
    noun: predicate
    for predicate, nouns in _NOUNS.items()
    for noun in nouns.replace(",", " ").split()
}
SYNONYMS = {
    noun: tuple(group.split())
    for nouns in _NOUNS.values()
    for group in nouns.split(",")
    for noun in group.split()
}
