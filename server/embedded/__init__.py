"""A real mongod, run as a one-node replica set in the server's data folder."""

from server.embedded.binary import find_mongod
from server.embedded.folder import DataFolder
from server.embedded.supervisor import embedded_mongo, running_uri
from server.holder import default_data_dir

__all__ = ["DataFolder", "default_data_dir", "embedded_mongo", "find_mongod", "running_uri"]
