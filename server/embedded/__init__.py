"""A real mongod, run as a one-node replica set in the server's data folder."""

from server.embedded.binary import find_mongod
from server.embedded.folder import default_data_dir
from server.embedded.supervisor import embedded_mongo, running_uri

__all__ = ["default_data_dir", "embedded_mongo", "find_mongod", "running_uri"]
