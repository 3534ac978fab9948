"""Making small graphs, and reading the dashboard's drawing of them."""

from playwright.async_api import expect


def make_entities(api, scope, *names, **fields):
    """Their ids."""
    inputs = [{"name": name} | fields for name in names]
    return _each(api, scope, "upsertEntity", "entity", "EntityInput", inputs)


def relate(api, scope, subject, statements, **fields):
    """Each statement is a predicate and an entity's id. Gives the relations' ids."""
    inputs = [
        {"subjectId": subject, "predicate": predicate, "objectId": other} | fields
        for predicate, other in statements
    ]
    return _each(api, scope, "relate", "relation", "RelationInput", inputs)


def _each(api, scope, mutation, argument, input_type, inputs):
    document = (
        f"mutation($scope: [String!]!, $it: {input_type}!)"
        f" {{ {mutation}(scope: $scope, {argument}: $it) {{ id }} }}"
    )
    return [api(document, scope=scope, it=each)["id"] for each in inputs]


def drawing(page):
    return page.get_by_role("img", name="A map of the entities")


async def drawn(page, expression):
    """The value of an expression over Cytoscape's `cy`."""
    await expect(drawing(page).locator("canvas").first).to_be_visible()
    return await drawing(page).evaluate(f"({{_cyreg: {{cy}}}}) => {expression}")


def pane(page):
    return page.get_by_role("complementary", name="Details")
