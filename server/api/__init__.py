"""The /graphql endpoint: transports, execution and errors."""
