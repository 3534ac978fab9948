"""Types for what goes into a prompt: context, profile, working memory and session windows."""

import strawberry

from engine.agent import compaction, context
from engine.agent import profile as profiles
from engine.memories import blocks
from schema.entity import Entity, Relation
from schema.episode import Episode
from schema.fields import described, from_attributes
from schema.memory import Memory

BlockEdit = blocks.BlockEdit
strawberry.enum(BlockEdit, description="APPEND and PREPEND put the text on a line of its own.")


@strawberry.type(description="One item of a context.")
class ContextLine:
    section: str = described("The heading that it is under, such as Profile.")
    text: str = described("Exactly as in the context. Only a code block gives it line breaks.")
    source_id: strawberry.ID | None = described(
        "The memory, relation, entity, episode or reminder that it comes from. "
        "Null if it sums up several."
    )


@strawberry.type(name="Context", description="Text for a prompt, within its budget.")
class PromptContext:
    text: str = described("Markdown: headed sections of lines, each line one stored item.")
    tokens: int = described("Its length, which is at most `maxTokens`.")
    tokenizer: str = described("What counted it.")
    memories: list[Memory] = described("The memories in it. Give those that helped to `markUsed`.")
    lines: list[ContextLine] = described("The items of `text` in order, each with its source.")

    @staticmethod
    def of(built: context.PromptContext) -> "PromptContext":
        memories = Memory.wrap(built.memories)
        lines = [from_attributes(ContextLine, line) for line in built.lines]
        return from_attributes(PromptContext, built, memories=memories, lines=lines)


@strawberry.type(description="What matters most in a scope now.")
class Profile:
    subject: Entity | None = described(
        "Whom it is about: the scope's user or its only speaker, unless the argument `subject` "
        "names someone. Null where several people speak, or if nothing is known of anyone."
    )
    relations: list[Relation] = described(
        "What holds now of the subject, and of its family and pets. Instructions, health and diet "
        "come first, and of one predicate the latest."
    )
    blocks: list[Memory] = described(
        "Pinned blocks. A scope's own overrides an ancestor's of the same name."
    )
    facts: list[Memory] = described(
        "Facts that hold and are not replaced or archived, by importance, then the latest first."
    )
    entities: list[Entity] = described("The most mentioned first.")
    episodes: list[Episode] = described("The latest first.")

    @staticmethod
    def of(profile: profiles.Profile) -> "Profile":
        return Profile(
            subject=Entity.of(profile.subject) if profile.subject else None,
            relations=Relation.wrap(profile.relations),
            blocks=Memory.wrap(profile.blocks),
            facts=Memory.wrap(profile.facts),
            entities=Entity.wrap(profile.entities),
            episodes=Episode.wrap(profile.episodes),
        )


@strawberry.type(description="A memory in a session's working memory.")
class ActiveMemory:
    memory: Memory = described("The memory.")
    activation: float = described("Storing adds 1 and using adds 2. It halves every 30 minutes.")


@strawberry.type(description="A session as its latest summary and the turns since.")
class SessionWindow:
    text: str = described("Both as text for a prompt, within `maxTokens`.")
    summary: Memory | None = described("The latest compaction's summary.")
    turns: list[Memory] = described("The latest messages that fit, oldest first.")
    tokens: int = described("The length of `text`.")
    summary_tokens: int = described("The summary's part of that.")
    turn_tokens: int = described("The turns' part of that.")
    max_tokens: int = described("The window's size.")
    tokenizer: str = described("What counted them.")
    turns_omitted: int = described("Messages that are neither summarised nor in `turns`.")
    needs_compaction: bool = described(
        "Some turns are omitted; `compactSession` would summarise them."
    )

    @staticmethod
    def of(window: compaction.SessionWindow) -> "SessionWindow":
        summary = Memory.of(window.summary) if window.summary else None
        return from_attributes(
            SessionWindow, window, summary=summary, turns=Memory.wrap(window.turns)
        )
