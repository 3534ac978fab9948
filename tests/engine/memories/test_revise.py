from tests.support.checks import refused


def test_revising_the_text_keeps_the_rest_and_the_history(api, scope):
    [memory] = api.remember(scope, {"text": "one", "tags": ["t"], "metadata": {"a": 1}})
    api.revise(memory["id"], text="two")
    revised = api.revise(memory["id"], text="three")

    assert (revised["revision"], revised["tags"], revised["metadata"]) == (3, ["t"], {"a": 1})
    assert api.node(memory["id"], "history { recordId revision text }")["history"] == [
        {"recordId": memory["id"], "revision": 2, "text": "two"},
        {"recordId": memory["id"], "revision": 1, "text": "one"},
    ]


def test_null_clears_a_field(api, scope):
    full = {"tags": ["t"], "metadata": {"a": 1}, "importance": 1, "expiresAt": "2999-01-01"}
    [memory] = api.remember(scope, {"text": "x"} | full)
    cleared = api.revise(memory["id"], **dict.fromkeys(full))
    assert [cleared[name] for name in full] == [[], {}, 0.5, None]
    with refused("BAD_INPUT", "patch.text"):
        api.revise(memory["id"], text=None)


def test_metadata_cannot_move_a_memory(api, scope):
    [memory] = api.remember(scope, "x")
    assert api.revise(memory["id"], metadata={"scope": "B"})["scope"] == scope
    assert api.texts(scope) == ["x"]


def test_a_patch_that_changes_nothing_makes_no_revision(api, scope):
    [memory] = api.remember(scope, "x")
    assert api.revise(memory["id"], text="x") == memory


def test_a_stale_revision_conflicts(api, scope):
    [memory] = api.remember(scope, "one")
    api.revise(memory["id"], if_revision=1, text="two")
    with refused("CONFLICT", "ifRevision", "2"):
        api.revise(memory["id"], if_revision=1, text="three")
    assert api.texts(scope) == ["two"]


def test_an_unknown_id_is_not_found(api):
    with refused("NOT_FOUND", "nonsense"):
        api.revise("nonsense", text="x")
    assert api.node("nonsense") is None


def test_a_revised_fact_is_equal_to_its_new_text_only(api, scope):
    [memory] = api.remember(scope, "old")
    api.revise(memory["id"], text="new")
    again, other = api.remember(scope, "new", "old")
    assert again["id"] == memory["id"] != other["id"]
