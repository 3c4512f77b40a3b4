"""How long the page of `explore` takes to redraw as a slider moves: 300 runs, 20 inputs.

python -m benchmarks.speed_page [PAGE]

A redraw is everything on the page's thread from the slider's event to the painted frame: the
readings, and all 20 profiles with their bands. It is timed by Chromium's clock for that thread, so
that other work on the machine does not count. Exits with 1 if the median is over 50 ms.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import surrobench as sb

RUNS, INPUTS, MOVES = 300, 20, 40
GOAL = 50  # milliseconds

# As in a drag, each frame brings the next event. After the last, the page is left to settle.
DRAG = """async ([moves, first]) => {
  const sliders = document.querySelectorAll("[data-input] [type=range]");
  for (let move = first; move < first + moves; move++) {
    const slider = sliders[move % sliders.length];
    slider.value = +slider.min + (slider.max - slider.min) * ((0.618 * (move + 1)) % 1);
    slider.dispatchEvent(new Event("input"));
    const isDrawn = () => performance.getEntriesByName("draft").length > move + 1;
    while (!isDrawn()) await new Promise(requestAnimationFrame);
  }
}"""


def write_page(path: Path) -> None:
    """Every input matters, with a kink and interactions, so that `auto` keeps several members."""
    X = sb.sample("lhs", RUNS, dim=INPUTS, seed=0)
    weights = 1 / np.arange(1, INPUTS + 1)
    y = (
        np.sin(3 * X) @ weights
        + X[:, 0] * X[:, 1]
        + abs(X[:, 2] - X[:, 3])
        + np.exp(X[:, 4:8].prod(1))
    )
    sb.explore(pd.DataFrame(X).add_prefix("x").assign(y=y), "y", out=path, folds=3, jobs=1)


def measure(path: Path) -> tuple[list[float], list[float]]:
    """Milliseconds for each redraw of a drag, and for all that follows a last move."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.goto(path.resolve().as_uri() + "#try")
        page.wait_for_selector("main[aria-busy=false]")
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def timed(moves: int, first: int) -> float:
            def clock() -> float:
                metrics = session.send("Performance.getMetrics")["metrics"]
                return 1000 * next(x["value"] for x in metrics if x["name"] == "TaskDuration")

            start = clock()
            page.evaluate(DRAG, [moves, first])
            page.wait_for_selector("main[aria-busy=false]")
            return clock() - start

        settled = [timed(1, move) for move in range(5)]
        drags = [timed(MOVES + 1, 5 + turn * (MOVES + 1)) for turn in range(5)]
        return [(total - np.median(settled)) / MOVES for total in drags], settled


def main() -> int:
    with TemporaryDirectory() as folder:
        path = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/page.html")
        if not path.exists():
            write_page(path)
        redraws, settled = measure(path)
        print(f"The page has {path.stat().st_size / 1e6:.1f} MB.")
    print(f"A redraw: {np.median(redraws):.0f} ms ({min(redraws):.0f} to {max(redraws):.0f}).")
    print(f"Once the slider rests, with finer profiles and the map: {np.median(settled):.0f} ms.")
    return int(np.median(redraws) > GOAL)


if __name__ == "__main__":
    sys.exit(main())
