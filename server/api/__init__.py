"""The HTTP routes: GraphQL, export and import, health, metrics, and the pages in static/."""
