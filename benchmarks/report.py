"""The report's size, the time that writing it adds, and the time of one step of a drag.

    python benchmarks/report.py [ROWS ...]

Needs Playwright, and chromium on the PATH.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import fourfold as ff

# A step is the handlers, the charts' dataflow and the layout. Painting is left to the next frame.
DRAG = """async () => {
  const slider = document.getElementById("slider"), times = [];
  document.getElementById("choosing").scrollIntoView();
  for (let step = 1; step <= 100; step++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = Math.round(slider.max * step / 101);
    slider.dispatchEvent(new Event("input"));
    await chartsSettled();
    document.body.offsetHeight;
    times.push(performance.now() - start);
  }
  return times;
}"""


def four_models(rows: int) -> ff.Comparison:
    rng = np.random.default_rng(0)
    truth = rng.random(rows) < 0.2
    scores = {
        f"model {skill}": 1 / (1 + np.exp(2 - skill * truth - rng.normal(size=rows)))
        for skill in (1.0, 1.5, 2.0, 2.5)
    }
    return ff.compare(truth=truth, score=scores)


def main(sizes: list[int]) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        four_models(100).save(path)  # fills the cache of the chart library
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print("| Rows | Size | Writing adds | Drag step, median | 95th percentile |")
        print("|---:|---:|---:|---:|---:|")
        for rows in sizes:
            result = four_models(rows)
            result.summary()  # what a command works out anyway
            start = time.perf_counter()
            result.save(path)
            added = time.perf_counter() - start

            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.goto(path.as_uri())
            page.evaluate("chartsSettled()")
            median, slow = np.percentile(page.evaluate(DRAG), [50, 95])
            page.close()
            size = path.stat().st_size / 1e6
            print(f"| {rows:,} | {size:.2f} MB | {added:.2f} s | {median:.1f} ms | {slow:.1f} ms |")
        browser.close()


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [1_000, 100_000, 1_000_000])
