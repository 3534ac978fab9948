"""Applies an extraction's endings without a graph."""


def ends(ending, statement):
    if (ending.subject, ending.predicate) != (statement.subject, statement.predicate):
        return False
    has_terms = {*ending.terms} <= {*statement.terms} if ending.terms else ending.object is None
    return has_terms or ending.object == statement.object
