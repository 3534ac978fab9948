"""The GraphQL types, inputs and scalars."""
