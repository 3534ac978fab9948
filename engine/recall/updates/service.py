"""The last step of a recall: what the graph and later words say about its hits."""

from engine.language.authors import Author
from engine.models.loader import ModelLoader
from engine.models.updates.model import UpdateModel
from engine.recall.hits import HitSet
from engine.recall.ranking.shortlist import Shortlist
from engine.recall.updates.authorship import lower_borrowed
from engine.recall.updates.by_graph import EndedClaims
from engine.recall.updates.by_model import judge
from engine.recall.updates.by_text import in_one_slot, replacements_among, weigh_by_rules
from engine.recall.updates.ordering import (
    apply_replacements,
    raise_above_remarks,
    raise_answers,
    raise_by_model,
    raise_mentions,
)
from engine.recall.updates.readings import read_all
from engine.recall.updates.similar import Similar
from engine.recall.updates.walk import Walk, Walked, is_asked_for


async def apply_updates(
    walk: Walk,
    walked: Walked,
    hits: HitSet,
    similar: Similar,
    found: Shortlist | None,
    model: ModelLoader[UpdateModel] | None,
) -> None:
    """Marks and reorders one recall's hits, and adds those that answer or replace."""
    question, analyzer = walk.question, walk.analyzer
    memories = [hit.memory for hit in hits.best_first()]
    names = {m.speaker or "" for m in memories if m.author is Author.USER and not m.is_by_user}
    if names and question.about_user:
        walked = await walk.run(names)
    if walked.links:
        raise_mentions(hits.best_first(), walked)
    answers = await hits.read(walked.answers)
    raise_answers(answers, hits)

    ranked = [hit.memory for hit in hits.best_first()]
    graph = EndedClaims(walk.store, hits, analyzer, question, walked)
    await graph.find(ranked)
    others = await hits.read(similar.to_read)
    readings = read_all(question, found, analyzer, ranked, similar, others)
    weighed = list(weigh_by_rules(question, readings, similar))
    if model and similar.query is not None:
        judged = await judge(model, question, readings, similar, weighed)
        weighed = judged.pairs
        if not (question.about_assistant or question.is_look_up):
            raise_by_model(question, judged.answers, hits)
            raise_answers(answers, hits)
    by_graph = {each.earlier.id for each in graph.replacements}
    # A caller's correction can be dated before a repeat of what it corrects.
    overruled = {(each.later.id, each.earlier.id) for each in graph.replacements}
    ruled_out = graph.unrelated | overruled
    by_text = [
        each
        for each in (*in_one_slot(readings.hits), *replacements_among(question, weighed))
        if each.earlier.id not in by_graph and (each.earlier.id, each.later.id) not in ruled_out
    ]
    apply_replacements(question, [*graph.replacements, *by_text], hits)
    for hit in hits.best_first():
        if hit.superseded_by and hit.memory.id not in by_graph:
            stated = hit.memory.statements
            hit.outdated_claims = [c for c in stated if is_asked_for(question, c, analyzer)]
    if not (question.about_assistant or question.is_look_up):
        raise_above_remarks(hits.best_first(), readings.model_hits)
    if question.about_user:
        lower_borrowed(question, hits.best_first(), readings.hits, analyzer)
