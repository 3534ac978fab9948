import logging


def configure_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%H:%M:%S")
    for package in ("engine", "server"):
        logging.getLogger(package).setLevel(logging.INFO)
