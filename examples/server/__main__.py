from argparse import ArgumentParser

from examples.server.app import create_app

parser = ArgumentParser("python -m examples.server", description="Noughts and crosses for two.")
parser.add_argument("database", nargs="?", default="games.db", help="a file or a postgresql:// URL")
parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
parser.add_argument("--port", default=5000, type=int, help="default: %(default)s")
options = parser.parse_args()
create_app(options.database).run(options.host, options.port)
