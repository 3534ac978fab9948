"""Makes a started mongod the primary of a one-node replica set, with Reverie's user."""

import hashlib
import time
from typing import Any

from pymongo import MongoClient
from pymongo.errors import OperationFailure, PyMongoError

from server.embedded.process import HOST, REPLICA_SET, MongodProcess

_USER = "reverie"
_ROLE = "advanceClusterTime"
_NOT_YET_INITIALIZED = 94
_NOT_IN_ITS_OWN_CONFIG = 93

_Client = MongoClient[dict[str, Any]]


class NotPrimary(Exception):
    """mongod ended, or did not become primary in time."""


def connection_uri(port: int, key: str) -> str:
    return (
        f"mongodb://{_USER}:{_password(key)}@{HOST}:{port}/?authSource=admin&directConnection=true"
    )


def make_primary(process: MongodProcess, key: str, timeout_seconds: float = 600) -> None:
    """Every step can be repeated, so a start that was killed half-way is finished by the next."""
    deadline = time.monotonic() + timeout_seconds
    problem = "no election"
    while process.exit_status() is None and time.monotonic() < deadline:
        # Authenticate with the key file, as a member of the set: no user may exist yet.
        # Each try uses a new client, because the driver waits half a second between retries.
        client: _Client = MongoClient(
            HOST,
            process.port,
            username="__system",
            password=key,
            authSource="local",
            directConnection=True,
            serverSelectionTimeoutMS=200,
            socketTimeoutMS=60_000,
        )
        try:
            with client:
                while time.monotonic() < deadline:
                    if client.admin.command("hello")["isWritablePrimary"]:
                        _set_user(client, key)
                        return
                    _configure(client, f"{HOST}:{process.port}")
                    time.sleep(0.05)
        except OperationFailure as error:
            problem = f"error {error.code}"
            time.sleep(0.1)
        except PyMongoError as error:
            problem = type(error).__name__
    raise NotPrimary(problem)


def _configure(client: _Client, address: str) -> None:
    config = {"_id": REPLICA_SET, "members": [{"_id": 0, "host": address}]}
    try:
        client.admin.command("replSetGetStatus")
    except OperationFailure as error:
        if error.code == _NOT_YET_INITIALIZED:
            client.admin.command("replSetInitiate", config)
        elif error.code == _NOT_IN_ITS_OWN_CONFIG:
            # The set knows its member by the port of an earlier start.
            client.admin.command("replSetReconfig", config | {"version": 1}, force=True)
        else:
            raise


def _set_user(client: _Client, key: str) -> None:
    # For a moment after a restart mongod has no keys to check the cluster time that a client
    # brings along, and fails its commands for good (KeyNotFound). This privilege skips the check.
    if not client.admin.command("rolesInfo", _ROLE)["roles"]:
        privilege = {"resource": {"cluster": True}, "actions": ["advanceClusterTime"]}
        client.admin.command("createRole", _ROLE, privileges=[privilege], roles=[])
    exists = client.admin.command("usersInfo", _USER)["users"]
    client.admin.command(
        "updateUser" if exists else "createUser",
        _USER,
        pwd=_password(key),
        roles=["root", _ROLE],
        mechanisms=["SCRAM-SHA-256"],
        writeConcern={"w": "majority"},
    )


def _password(key: str) -> str:
    return hashlib.sha256(f"{_USER}:{key}".encode()).hexdigest()
