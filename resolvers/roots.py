"""The Query, Mutation and Subscription types, each combined from the other modules' classes."""

import strawberry
from graphql import DirectiveLocation, GraphQLDirective
from strawberry.schema.config import StrawberryConfig

from resolvers.access import AccessMutation, AccessQuery
from resolvers.changes import ChangeSubscription
from resolvers.context_queries import ContextQueryQuery
from resolvers.conversations import ConversationQuery
from resolvers.graph import GraphMutation, GraphQuery
from resolvers.jobs import JobMutation, JobQuery
from resolvers.learning import LearningMutation, LearningQuery
from resolvers.memories import MemoryMutation, MemoryQuery
from resolvers.prompts import PromptMutation, PromptQuery
from resolvers.recall import RecallQuery, RecallSubscription
from resolvers.records import RecordMutation, RecordQuery
from resolvers.reminders import ReminderMutation, ReminderQuery
from resolvers.scopes import ScopeMutation, ScopeQuery
from resolvers.session_logs import SessionLogMutation, SessionLogQuery
from resolvers.status import StatusQuery
from schema.record import NODE_TYPES
from schema.scalars import SCALARS

# Those of the October 2021 specification. graphql-core adds experimental ones to its directives,
# and a client that does not know one can refuse the whole introspection.
_KNOWN_LOCATIONS = {
    DirectiveLocation[name]
    for name in """
        QUERY MUTATION SUBSCRIPTION FIELD FRAGMENT_DEFINITION FRAGMENT_SPREAD INLINE_FRAGMENT
        VARIABLE_DEFINITION SCHEMA SCALAR OBJECT FIELD_DEFINITION ARGUMENT_DEFINITION INTERFACE
        UNION ENUM ENUM_VALUE INPUT_OBJECT INPUT_FIELD_DEFINITION
    """.split()  # noqa: SIM905
}


@strawberry.type(description="Reads. A scope is a path of up to 8 segments; `[]` is the root.")
class Query(
    StatusQuery,
    AccessQuery,
    JobQuery,
    SessionLogQuery,
    ReminderQuery,
    LearningQuery,
    ContextQueryQuery,
    PromptQuery,
    ScopeQuery,
    ConversationQuery,
    GraphQuery,
    RecallQuery,
    MemoryQuery,
    RecordQuery,
):
    """Combines the query classes. The order of the bases decides the order in the SDL."""


@strawberry.type(
    description="Writes. One that is refused writes nothing, but after UNAVAILABLE or INTERNAL "
    "it may have happened."
)
class Mutation(
    AccessMutation,
    JobMutation,
    SessionLogMutation,
    ReminderMutation,
    LearningMutation,
    PromptMutation,
    ScopeMutation,
    GraphMutation,
    RecordMutation,
    MemoryMutation,
):
    """Combines the mutation classes."""


@strawberry.type(description="Live results, over graphql-transport-ws or server-sent events.")
class Subscription(RecallSubscription, ChangeSubscription):
    """Combines the subscription classes."""


class RootSchema(strawberry.Schema):
    """The whole GraphQL schema, which the server executes and `scripts.sdl` prints."""

    def __init__(self) -> None:
        config = StrawberryConfig(scalar_map=SCALARS)
        super().__init__(Query, Mutation, Subscription, types=NODE_TYPES.values(), config=config)
        self._schema.directives = tuple(map(_at_known_locations, self._schema.directives))


def _at_known_locations(directive: GraphQLDirective) -> GraphQLDirective:
    options = directive.to_kwargs()
    options["locations"] = tuple(each for each in directive.locations if each in _KNOWN_LOCATIONS)
    return GraphQLDirective(**options)
