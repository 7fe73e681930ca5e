import argparse
import sys
from pathlib import Path

from examples.browser.build import BuildError, build

parser = argparse.ArgumentParser(prog="python -m examples.browser", description="Build the static page.")
parser.add_argument("folder", nargs="?", type=Path, default=Path("dist/browser"), help="default: %(default)s")
folder = parser.parse_args().folder
try:
    build(folder)
except (BuildError, OSError) as error:
    sys.exit(f"The page was not built: {error}")
print(f"Built {folder}. Put it on any web server, or try: python -m http.server -b 127.0.0.1 -d {folder}")
