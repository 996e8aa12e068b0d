import os
import shutil

import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def bundle_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def _own_cache(bundle_cache, monkeypatch):
    monkeypatch.setenv("FOURFOLD_CACHE", str(bundle_cache))


@pytest.fixture(scope="session")
def customers():
    """More distinct scores than a slider has stops, and a region where the models are lost."""
    rng, rows = np.random.default_rng(6), 5000
    churn, region = rng.random(rows) < 0.2, rng.choice(["North", "South", "Islands"], rows)

    def score(skill):
        signal = churn * np.where(region == "Islands", 0.2, skill) + rng.normal(size=rows)
        return 1 / (1 + np.exp(2.5 - 1.5 * signal))

    return pl.DataFrame(
        {
            "id": [f"customer-{row}" for row in range(rows)],
            "churn": np.where(churn, "yes", "no"),
            "region": region,
            "weight": rng.uniform(0.5, 2, rows),
            "forest": score(2.5),
            "boosting": score(2.0).astype(np.float32),
            "linear": score(1.5),
            "tree": score(1.0).round(1),
        }
    )


@pytest.fixture(scope="session")
def many_classes():
    def make(classes, rows):
        rng = np.random.default_rng(classes)
        truth, odds = rng.integers(classes, size=rows), rng.lognormal(size=(rows, classes))
        odds[np.arange(rows), truth] *= classes
        names = [f"kind {code}" for code in range(classes)]
        chances = odds / odds.sum(axis=1, keepdims=True)
        return {"truth": np.array(names)[truth], "score": chances, "classes": names}

    return make


@pytest.fixture(scope="module")
def browser():
    lacking = pytest.fail if os.environ.get("FOURFOLD_NO_SKIPS") else pytest.skip
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        lacking("Playwright is not installed")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        lacking("chromium is not on the PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a result's page. The test fails if it asks for anything or logs an error."""
    context, problems, own = browser.new_context(offline=True), [], set()
    context.set_default_timeout(20_000)
    context.on("request", lambda asked: asked.url in own or problems.append(asked.url))
    context.on("console", lambda said: said.type == "error" and problems.append(said.text))
    context.on("weberror", lambda raised: problems.append(raised.error.stack))

    def open_page(result, fragment="", width=1280, **options):
        address = result.save(tmp_path / "report.html", **options).as_uri()
        own.update({address, address + fragment})
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(address + fragment)
        page.evaluate("chartsSettled()")
        return page

    yield open_page
    for page in context.pages:
        page.evaluate("chartsSettled()")
    context.close()
    assert [problem for problem in problems if problem.split("#")[0] not in own] == []
