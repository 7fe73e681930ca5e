import argparse
import sys
from contextlib import suppress
from pathlib import Path

from examples.browser.build import BuildError, build
from examples.browser.server import file_server

parser = argparse.ArgumentParser(prog="python -m examples.browser", description="Build the static page.")
parser.add_argument("folder", nargs="?", type=Path, default=Path("dist/browser"), help="default: %(default)s")
parser.add_argument("--serve", type=int, metavar="PORT", help="then serve it to this machine")
options = parser.parse_args()
try:
    build(options.folder)
except (BuildError, OSError) as error:
    sys.exit(f"The page was not built: {error}")
if options.serve is None:
    print(f"Built {options.folder}. Put it on any web server, or try it with --serve 8000.")
    sys.exit()
try:
    with file_server(options.folder, options.serve) as server, suppress(KeyboardInterrupt):
        print(f"Built {options.folder}. Open http://127.0.0.1:{server.server_port}/", flush=True)
        server.serve_forever()
except (OSError, OverflowError) as error:
    sys.exit(f"The page was built, but cannot be served on port {options.serve}: {error}")
