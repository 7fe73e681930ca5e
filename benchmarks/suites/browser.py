"""The page of examples/browser, in Pyodide in Chromium (wall clock)"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Result, Scale, require_equal
from examples.browser import chromium
from examples.browser.build import build
from examples.browser.game import Game
from gamestate.dressup import grid_world

SMALL = 8  # the map shows 5×5 squares, so a smaller world would draw less
_WORK = {
    "bare": "A bare move from JavaScript at {}: an event's JSON, read and dispatched with undo",
    "call": "The page's move at {}: one call, which also lists the next moves and the map",
    "drawn": "The same move at {}, with the page laid out again",
    "stored": "A save and its last moves for the browser's storage at {}, made in a pause of play",
}
_TIMES = """async ({ saves, moves, rounds }) => {
  const [{ startPython }, { draw }] = await Promise.all([import("./python.js"), import("./view.js")]);
  const python = await startPython();
  const games = saves.map((save) => python.restore(save));
  const best = games.map(() => ({ bare: Infinity, call: Infinity, drawn: Infinity, stored: Infinity, seen: [] }));
  for (let round = 0; round < rounds; round++) {
    games.forEach((game, index) => {
      let scene = JSON.parse(game.look());
      const times = best[index];
      const time = (name, count, work) => {
        const start = performance.now();
        for (let done = 0; done < count; done++) work(done);
        times[name] = Math.min(times[name], (performance.now() - start) / count / 1000);
      };
      const events = [];
      const move = (done) => {
        events[done % 2] = scene.moves.find(({ point }) => point === "WE"[done % 2]).event;
        scene = JSON.parse(game.play(events[done % 2]));
        times.seen[done % 2] = scene.where;
      };
      time("call", moves, move);
      time("bare", 20 * moves, (done) => game.step(events[done % 2]).destroy());
      time("drawn", moves, (done) => (move(done), draw(scene), document.body.offsetHeight));
      time("stored", 1, () => game.stored() + game.history());
    });
  }
  return best;
}"""


def run(scale: Scale) -> Iterator[Result]:
    if missing := chromium.missing():
        print(f"The page was not measured: this machine has no {' and no '.join(missing)}.", file=sys.stderr)
        return
    side = scale.medium
    saves = [Game(grid_world(size, size)).stored() for size in (side, SMALL)]
    with TemporaryDirectory() as name:
        build(Path(name))
        with chromium.browsing(Path(name)) as (browser, url):
            page = browser.new_page()
            page.route("**/main.js", lambda route: route.abort())  # which would start a second Python
            page.goto(url)
            moves = 2 * max(5, scale.moves // 200)
            large, small = page.evaluate(_TIMES, {"saves": saves, "moves": moves, "rounds": scale.rounds})
    require_equal("the numbers of squares walked", len({*large["seen"]}), len({*small["seen"]}), 2)
    for key, work in _WORK.items():
        yield Result(work.format(f"{side}×{side}"), large[key], f"at {SMALL}×{SMALL}", small[key])
