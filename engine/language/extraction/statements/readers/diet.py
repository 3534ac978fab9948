"""Diets, and what someone does not eat or drink."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import Ends, Fact, Holds, ended, exactly, stated
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.vocabulary import word_set

# A person follows one of these at a time.
_RIVALS = word_set("vegetarian vegan pescatarian pescetarian flexitarian carnivore")
_MEAT = word_set("meat chicken beef pork steak bacon lamb")
_FISH = word_set("fish seafood salmon tuna")
_EGGS_AND_DAIRY = word_set("eggs dairy cheese milk butter yogurt yoghurt")
_DIET = regex.compile(
    rf" ({'|'.join(diet.replace(' ', '(?: -)? ') for diet in sorted(lexicon.DIETS))})s?(?= )"
)
_OPENING = regex.compile(
    r"(?: (?:an?|the|on|to|strict|\w+ly|now|still|not|no longer|also|both)(?= ))*"
)


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    is_state = clause.holds and verb in ("be", "follow", "eat", "keep", "do", "go", "stick")
    if is_state or (clause.happened and verb in ("go", "become", "turn", "start", "switch")):
        yield from _diets(clause)
    if verb in ("eat", "drink", "have", "touch", "do") and clause.holds:
        yield from _eats(clause)
    elif verb in ("be", "go") and clause.next_word == "back" and (clause.holds or clause.happened):
        for food in [] if clause.negated else clause.following("back on", "back to"):
            if food.head in lexicon.FOODS:
                yield Ends("avoids", terms=exactly(food))
                yield from _breaks_diet(clause, food)
    elif verb == "avoid" and clause.holds:
        foods = [each for each in clause.objects if each.head in lexicon.FOODS]
        for food in foods:
            yield from stated(clause, "avoids", [food], "food", exactly(food))
    elif verb == "smoke" and clause.negated and clause.holds and not clause.objects:
        yield Holds("avoids", word_phrase("smoking", clause.position), "activity")
    elif verb in ("give", "cut", "quit", "stop") and clause.happened:
        dropped = (
            clause.following("up on", "up", "out") if verb in ("give", "cut") else clause.objects
        )
        yield from ended("has_habit follows_diet studies", dropped)
        for food in dropped:
            if food.text.removesuffix("ism") in _RIVALS - {food.text}:
                yield Ends("follows_diet", terms=(food.text.removesuffix("ism"),))
            if food.head in lexicon.FOODS:
                yield Holds("avoids", food, "food", exactly(food))


def _diets(clause: Clause) -> Iterator[Fact]:
    rest = clause.rest
    opening = _OPENING.match(rest)
    position = opening.end() if opening else 0
    if clause.verb == "switch" and " from " in rest:
        position = max(rest.find(" to "), 0) + len(" to")
    while match := _DIET.match(rest, position):
        following = clause.position + rest[: match.end()].count(" ") + 1
        word = clause.sentence.word(following)
        if clause.sentence.tag(following)[:2] == "NN" and word not in ("diet", "lifestyle", "btw"):
            return
        diet = word_phrase(match[1].replace(" - ", "-"), following - 1)
        yield from stated(clause, "follows_diet", [diet], "diet")
        if diet.text in _RIVALS and not clause.negated:
            for rival in sorted(_RIVALS - {diet.text}):
                yield Ends("follows_diet", terms=(rival,), is_implied=True)
        position = match.end() + (len(" and") if word == "and" else 0)


def _eats(clause: Clause) -> Iterator[Fact]:
    foods = [each for each in clause.objects if not each.is_vague]
    if clause.verb not in ("eat", "drink"):
        can_not = regex.search(r" (?:ca|can) n[o']t have | n't (?:do|touch) ", clause.line)
        foods = [each for each in foods if can_not and each.head in lexicon.FOODS]
    elif clause.verb == "drink" and clause.rest.strip() in ("", "anymore", "at all", "again"):
        foods = [word_phrase("alcohol", clause.position)]
    is_degree = regex.search(
        " (?:much|enough|lot|many|often|before|after|on|at (?!all))", clause.rest
    )
    for food in foods:
        if not clause.negated:
            yield Ends("avoids", terms=exactly(food), is_implied=True)
            yield from _breaks_diet(clause, food)
        elif " used to " not in clause.line and not is_degree and food.determiner in ("", "any"):
            yield Holds("avoids", food, "food", exactly(food))


def _breaks_diet(clause: Clause, food: Phrase) -> Iterator[Fact]:
    is_change = clause.is_change or regex.search(" (?:again|back) ", clause.rest)
    if is_change and food.text in _MEAT | _FISH:
        diets = ["vegetarian", "vegan", *(["pescatarian"] if food.text in _MEAT else [])]
        yield from (Ends("follows_diet", terms=(diet,)) for diet in diets)
    elif is_change and food.text in _EGGS_AND_DAIRY:
        yield Ends("follows_diet", terms=("vegan",))
