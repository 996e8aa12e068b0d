"""In Chromium: text stays text, nothing sticks out, and the keyboard reaches everything."""

from importlib.resources import files

import numpy as np
import pytest

import fourfold as ff
from fourfold import wording

ODD = [
    "</script><!--",
    "<b>bold</b>",
    "{{x}}",
    "=1+1",
    "w" * 200,
    "日本語",
    "__proto__",
    "constructor",
]

STICKING_OUT = """() => [...document.querySelectorAll('.card, #controls, .cell, html')]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.id || box.className)"""


@pytest.mark.parametrize("width", [360, 1280])
def test_odd_names_stay_text_and_fit(open_report, width):
    rng = np.random.default_rng(0)
    table = {name: rng.random(90) for name in ODD}
    table |= {"truth": rng.choice(ODD[:2], 90), "<i>": rng.choice(ODD, 90)}
    cmp = ff.compare(table, truth="truth", score=ODD, positive=ODD[0], by="<i>")
    page = open_report(cmp, width=width, with_rows=True)
    drawn = page.locator("#chart-leaderboard svg text").all_text_contents()
    assert {name for name in ODD if len(name) < 14} <= set(drawn)
    assert page.locator("#fourfold tbody th span").all_inner_texts() == cmp.classes
    assert page.evaluate(STICKING_OUT) == []
    assert page.locator("#segment-table td .link").first.bounding_box()["height"] < 30
    page.click("#fourfold .cell >> nth=1")
    assert set(ODD) <= set(page.locator("#rows thead th").all_text_contents())
    assert page.locator("script").count() == 3
    assert page.locator("b:text-is('bold')").count() == 0


def test_the_first_screen_is_calm_and_legends_are_whole(open_report, customers):
    names = {f"{name.title()} Score": name for name in ("forest", "boosting", "linear", "tree")}
    rows = customers.with_columns(customers["tree"].scatter(range(100), None))
    cmp = ff.compare(rows, truth="churn", score=names, top=300)
    page = open_report(cmp, width=1200)
    assert page.inner_text("#answer").count("if picked at random") == 1
    assert set(page.locator("#checked .badge:visible").all_inner_texts()) == {"Warning"}
    page.click("#notes summary")
    assert "--top 300 flags" in page.inner_text("#checked")

    for width in (1200, 360):
        page.set_viewport_size({"width": width, "height": 900})
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        page.evaluate("chartsSettled()")
        for kind in ("roc", "gain"):
            labels = page.locator(f"#chart-{kind} .role-legend-label text")
            assert set(labels.all_text_contents()) == set(names)
            frame = page.locator(f"#chart-{kind} svg").bounding_box()
            for box in (label.bounding_box() for label in labels.all()):
                assert box["x"] + box["width"] <= frame["x"] + frame["width"]
                assert box["y"] + box["height"] <= frame["y"] + frame["height"] + 1


def test_a_hundred_classes_on_a_phone(open_report, many_classes):
    ev = ff.evaluate(**many_classes(100, 1500))
    page = open_report(ev, width=360, with_rows=True)
    labels = page.locator("#chart-matrix .role-axis-label text").all_text_contents()
    assert [label for label in labels if label] == ev.classes * 2
    assert page.locator("#chart-matrix .mark-rect path").count() == len(ev.matrix.cells())
    assert page.evaluate(STICKING_OUT) == []
    page.locator("#chart-matrix .mark-rect path").first.dispatch_event("click")
    first = ev.matrix.cells().row(0, named=True)
    assert page.locator("#rows tbody tr").count() == first["count"]


def test_the_keyboard_reaches_every_control(open_report, customers):
    cmp = ff.compare(customers, truth="churn", score=["forest", "tree"], by="region")
    page = open_report(cmp, with_rows=True)
    page.evaluate("addEventListener('focusin', ({target}) => { target.dataset.reached = 1 })")
    controls = page.locator(":is(button, select, input, summary):visible")
    for _ in range(controls.count() + 5):
        page.keyboard.press("Tab")
    assert controls.count() > 15
    assert controls.and_(page.locator("[data-reached]")).count() == controls.count()


def test_numbers_are_worded_as_in_python(browser):
    rng = np.random.default_rng(0)
    edges = [
        0,
        1,
        0.5,
        0.125,
        0.0625,
        2.25,
        100.5,
        101.5,
        0.99996,
        1 - 1e-9,
        3e-7,
        -1e-4,
        1234567.5,
    ]
    values = [
        *edges,
        *(np.arange(400) / 400),
        *(rng.normal(size=400) * 10.0 ** rng.integers(-4, 7, 400)),
    ]
    source = (files("fourfold.report.page") / "scripts" / "wording.js").read_text("utf-8")
    page = browser.new_page()
    page.add_script_tag(content=source.replace("export ", ""))
    for name, own in (
        ("percent", [v for v in values if 0 <= v <= 1]),
        ("number", values),
        ("amount", [v for v in values if abs(v) >= 1e-4]),
    ):
        found = page.evaluate(
            f"values => values.map(value => {name}(value))", list(map(float, own))
        )
        assert found == [getattr(wording, name)(float(value)) for value in own]
    page.close()
