import json
import os
import pty
import select
import signal

import pytest

from server.cli import erasures

NO_MODEL = ("--embedding-model", "/no/model")
ADMIN = "an-admin-key-for-forgetting"


@pytest.fixture
def store(api, scope):
    def run(*memories, scope=scope):
        return [each["id"] for each in api.remember(scope, *memories, wait=False)]

    return run


@pytest.fixture
def left(api, scope):
    return lambda: sorted(api.texts(scope, "WITH_DESCENDANTS", anyValidity=True))


@pytest.fixture
def asked(spawn, server):
    """Runs the command on a pseudo-terminal up to its question, which `answer` then answers."""
    screen, terminal = pty.openpty()

    def read_until(words):
        shown = b""
        while words.encode() not in shown:
            assert select.select([screen], [], [], 60)[0], shown
            shown += os.read(screen, 4096)
        return shown.decode()

    def start(*arguments):
        running = spawn("forget", server.url, *arguments, stdin=terminal, stderr=terminal)
        running.question = read_until("[y/N] ")
        running.answer = lambda keys: os.write(screen, keys) and running.process.wait(60)
        running.read_until = read_until
        return running

    yield start
    os.close(screen)
    os.close(terminal)


def test_the_count_is_what_goes_whether_valid_or_not(reverie, store, left, scope):
    old = {"tags": ["old"]}
    [source] = store({"text": "current", **old})
    store(
        {"text": "ended", "validFrom": "2020-01-01T00:00:00Z", "validTo": "2021-01-01T00:00:00Z"}
        | old,
        {"text": "to come", "validFrom": "2999-01-01T00:00:00Z", **old},
        {"text": "derived", "sourceIds": [source], **old},
        "kept",
    )
    store({"text": "below", **old}, scope=[*scope, "below"])
    result = reverie("forget", "--tag", "old", "--yes")
    assert result.stderr == f'This erases 4 memories in scope ["{scope[0]}"].\n'
    assert (result.exit_code, result.stdout) == (0, "Erased 4 memories.\n")
    assert left() == ["below", "kept"]

    again = reverie("forget", "--tag", "old", "--json")
    assert (again.exit_code, json.loads(again.stdout)["count"]) == (0, 0)
    below = reverie("forget", "--tag", "old", "--reach", "with-descendants", "--yes")
    assert (below.stdout, left()) == ("Erased 1 memory.\n", ["kept"])


def test_every_condition_must_hold_and_days_are_the_scopes_own(reverie, api, store, left, scope):
    api.configure(scope, timeZone="Asia/Tokyo")
    match = {"session": "s", "speaker": "Ana", "tags": ["a", "b"]}
    match["occurredAt"] = "2024-04-30T15:00:00Z"
    others = {
        "early": {"occurredAt": "2024-04-30T14:59:00Z"},
        "late": {"occurredAt": "2024-05-01T15:00:00Z"},
        "session": {"session": "t"},
        "speaker": {"speaker": "Bo"},
        "tag": {"tags": ["b"]},
    }
    [erased] = store({"text": "match", **match})
    store(*({"text": text, **match, **other} for text, other in others.items()))
    flags = "--session s --speaker Ana --tag a --tag b --since 2024-05-01 --until 2024-05-02"
    outcome = json.loads(reverie("forget", *flags.split(), "--yes", "--json").stdout)
    assert (outcome["count"], outcome["truncated"], left()) == (1, False, list(others))
    assert erased in outcome["ids"]


def test_ids_are_erased_and_unknown_ones_reported(reverie, store, left):
    *ids, _ = store(*(f"note {n}" for n in range(erasures.IDS_PER_CALL + 1)), "kept")
    result = reverie("forget", *ids, ids[0], "m\x1b1", "--yes", scope=[])
    assert result.stderr == "No record has the id m\\x1b1.\nThis erases 101 records.\n"
    assert (result.exit_code, result.stdout, left()) == (1, "Erased 101 records.\n", ["kept"])


def test_nothing_blank_missing_or_contradictory_erases(reverie, store, left):
    [memory] = store({"text": "kept", "tags": ["a"], "session": "s"})
    blanks = ["--tag", "--speaker", "--since", "--until", "--scope", "--reach"]
    in_scope = [
        *(["--session", "s", option, blank] for option in blanks for blank in ("", " ")),
        ["--tag", "a", "--session", ""],
        ["--tag", "a", ""],
        ["--all", "--tag", ""],
        ["--all", "--scope", ""],
        [],
        ["--reach", "with-descendants"],
        ["--all", "--tag", "a"],
        ["--session", "t", "--session", "s"],
        ["--since", "2999-01-01", "--since", "2000-01-01"],
        ["--all", "--reach", "exact"],
        ["--tag", "a", "--revoke-keys"],
        ["--tag", "a", "--reach", "with-ancestors"],
        [memory],
    ]
    for arguments in in_scope:
        assert reverie("forget", *arguments, "--yes").exit_code == 2, arguments
    everywhere = ["--tag", "a", "--reach", "with-descendants"]
    for arguments in (["--all"], [memory, ""], [memory, "--tag", "a"], everywhere):
        assert reverie("forget", *arguments, "--yes", scope=[]).exit_code == 2, arguments
    assert left() == ["kept"]


def test_a_scope_that_holds_nothing_is_pointed_out(reverie, store, scope):
    store("kept")
    assert "seems empty" in reverie("forget", "--all", "--yes", scope=[*scope, "mya"]).stderr
    assert "seems empty" not in reverie("forget", "--all", "--yes").stderr


def test_with_no_terminal_it_counts_and_refuses(reverie, store, left):
    store("kept")
    result = reverie("forget", "--all", stdin="y\n")
    assert (result.exit_code, result.stdout, left()) == (1, "", ["kept"])
    assert "(1 memory, " in result.stderr
    assert "--yes" in result.stderr


def test_on_a_terminal_only_a_yes_to_the_right_count_erases(asked, store, left):
    store({"text": "red \x1b[31m", "tags": ["a"]})
    running = asked("--tag", "a")
    assert "This erases 1 memory" in running.question
    assert ": red \\x1b[31m" in running.question
    assert running.answer(b"\n") == 1

    running = asked("--tag", "a")
    running.process.send_signal(signal.SIGINT)
    assert running.process.wait(60) == 130

    running = asked("--tag", "a")
    store({"text": "stored meanwhile", "tags": ["a"]})
    assert running.answer(b"y\n") == 1
    running.read_until("2 memories match now")
    assert len(left()) == 2

    running = asked("--tag", "a")
    assert running.answer(b"y\n") == 0
    assert (running.lines(), left()) == (["Erased 2 memories."], [])


def test_a_scope_goes_with_its_keys_only_if_asked(reverie, start_server, error_of):
    server = start_server(*NO_MODEL, env={"REVERIE_ADMIN_KEY": ADMIN})
    admin = server.client(ADMIN)
    _, agent = admin.create_key(["acme", "maya"], "WRITE")
    _, other = admin.create_key(["acme2"], "WRITE")
    for scope in (["acme"], ["acme", "maya"], ["acme2"]):
        admin.remember(scope, "a note", wait=False)

    def forget(key, *flags, scope=("acme",)):
        return reverie(
            "forget", "--all", "--yes", "--key", key, *flags, url=server.url, scope=scope
        )

    assert "FORBIDDEN" in error_of(forget(other, "--revoke-keys", scope=["acme2"]))
    result = forget(ADMIN)
    assert "and below (2 memories, " in result.stderr
    assert result.stdout == "Erased 2 memories.\n"
    assert server.client(agent).texts(["acme", "maya"]) == []

    assert forget(ADMIN, "--revoke-keys").stderr.endswith("It revokes 1 key.\n")
    assert "UNAUTHENTICATED" in error_of(forget(agent, scope=["acme", "maya"]))
    assert server.client(other).texts(["acme2"]) == ["a note"]
