"""Each reader maps a clause to the predicates of one topic."""

from engine.language.extraction.statements.readers import (
    belongings,
    diet,
    habits,
    health,
    history,
    home,
    job_changes,
    memberships,
    partners,
    plans,
    projects,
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
    memberships.read,
    job_changes.read,
    study.read,
    partners.read,
    traits.read,
    history.read,
    projects.read,
    tastes.read,
    habits.read,
    belongings.read,
    plans.read,
)
