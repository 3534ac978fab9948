"""Each reader maps a clause to the predicates of one topic."""

from engine.language.extraction.statements.readers import (
    belongings,
    diet,
    habits,
    health,
    home,
    partners,
    plans,
    study,
    tastes,
    work,
)

READERS = (
    health.read,
    diet.read,
    home.read,
    work.read,
    study.read,
    partners.read,
    tastes.read,
    habits.read,
    belongings.read,
    plans.read,
)
