"""Each reader maps a clause to the predicates of one topic."""

from engine.language.extraction.statements.readers import (
    belongings,
    diet,
    habits,
    health,
    home,
    job_changes,
    partners,
    plans,
    study,
    tastes,
    traits,
    work,
)

READERS = (
    health.read,
    diet.read,
    home.read,
    work.read,
    job_changes.read,
    study.read,
    partners.read,
    traits.read,
    tastes.read,
    habits.read,
    belongings.read,
    plans.read,
)
