"""The Reverie server and its command line: everything around the GraphQL schema."""
