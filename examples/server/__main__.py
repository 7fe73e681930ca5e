from argparse import ArgumentParser
from contextlib import suppress
from socket import socket

import uvicorn

from examples.server.app import create_app

parser = ArgumentParser("python -m examples.server", description="Crazy Eights for two to four.")
parser.add_argument("database", nargs="?", help="a file or a postgresql:// URL; default: games.db")
parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
parser.add_argument("--port", default=5000, type=int, help="default: %(default)s")
options = parser.parse_args()


class Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket] | None = None) -> None:
        app.state.tables.close()  # first, or uvicorn would wait for the streams to end
        await super().shutdown(sockets)


app = create_app(options.database)
with suppress(KeyboardInterrupt):
    Server(uvicorn.Config(app, options.host, options.port, access_log=False)).run()
