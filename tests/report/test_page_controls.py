"""In Chromium: whatever control is moved, the page shows what Python gives at that cutoff."""

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.results.text.names import shown
from fourfold.wording import amount, percent

MODELS = ["forest", "boosting", "linear", "tree"]


def cells(page, where="#fourfold"):
    return page.locator(f"{where} .cell b").all_inner_texts()


def cutoff_shown(page):
    return float(page.inner_text("#readout").split()[1])


def assert_shows(page, ev):
    assert cells(page) == [amount(count) for count in np.asarray(ev.matrix).ravel()]
    figures = page.eval_on_selector_all(
        "[data-metric]", "all => all.map(cell => [cell.dataset.metric, cell.textContent])"
    )
    assert {"accuracy", "mcc", "recall", "lift", "roc_auc"} <= dict(figures).keys()
    assert dict(figures) == {n: shown(ev.figures.ask(n), ev[n].value) for n, _ in figures}


def set_by(page, by, **fields):
    page.select_option("#by", by)
    for name, value in fields.items():
        page.fill(f"#{name}", str(value))


@pytest.mark.parametrize(
    "options", [{}, {"weight": "weight", "cost": "fn=weight,fp=0.3,tp=-1", "beta": 2}]
)
def test_slider_and_reset(open_report, customers, options):
    ev = ff.evaluate(customers, truth="churn", score="forest", **options)
    page = open_report(ev)
    last = int(page.get_attribute("#slider", "max"))
    for stop in (0, 1, last // 3, last - 1, last):
        page.fill("#slider", str(stop))
        assert_shows(page, ev.at(cutoff_shown(page)))
    page.click("#reset")
    assert cutoff_shown(page) == ev.cutoff
    assert_shows(page, ev)


def test_each_way_to_set_the_cutoff(open_report, customers):
    def python(**options):
        return ff.evaluate(customers, truth="churn", score="forest", **options)

    page = open_report(python())
    set_by(page, "score", value=0.3)
    assert_shows(page, python(cutoff=0.3))
    set_by(page, "score", value=0.3123456)
    assert "nearest" in page.inner_text("#control-note")
    assert_shows(page, python(cutoff=cutoff_shown(page)))
    set_by(page, "rows", value=300)
    assert_shows(page, python(top=300))
    set_by(page, "recall", value=90)
    assert_shows(page, python(goal="specificity", subject_to="recall>=0.9"))
    set_by(page, "cost", miss=7, alarm=2)
    assert_shows(page, python(cutoff=python(cost="fn=7,fp=2").cutoff))
    assert f"--cutoff {cutoff_shown(page)} " in page.inner_text("#gate-command pre")
    assert "A miss costs 7 and a false alarm 2" in page.inner_text("#chart-cost")
    page.fill("#slider", "5")
    assert "A miss costs 7 and a false alarm 2" in page.inner_text("#chart-cost")


def test_costs_are_drawn_only_once_there_are_some(open_report, customers):
    page = open_report(ff.evaluate(customers, truth="churn", score="forest"))
    assert (page.is_visible("#chart-cost"), page.is_visible("#no-costs")) == (False, True)
    set_by(page, "cost", miss=7)
    page.wait_for_selector("#chart-cost .mark-line path")
    assert not page.is_visible("#no-costs")


def test_a_capacity_is_scored_as_a_call_list(open_report, customers):
    page = open_report(ff.evaluate(customers, truth="churn", score="forest", top=1200))
    assert page.inner_text("#score-command pre").endswith("yes --top 1200 --rank --out scored.csv")
    set_by(page, "score", value=0.9)
    assert page.inner_text("#score-command pre").endswith("yes --cutoff 0.9 --out scored.csv")


def test_model_segment_layout_and_link(open_report, customers):
    cmp = ff.compare(customers, truth="churn", score=MODELS, by="region")
    page = open_report(cmp)
    set_by(page, "score", value=0.2)
    page.select_option("#model", "boosting")
    assert_shows(page, cmp["boosting"].at(0.2))
    everyone = [np.asarray(ev.at(0.2).matrix) for ev in cmp.in_order]
    assert cells(page, "#rivals") == [amount(count) for count in np.ravel(everyone)]

    page.select_option("#segment", "region = Islands")
    islands = customers.filter(pl.col("region") == "Islands")
    ev = ff.evaluate(islands, truth="churn", score="boosting", cutoff=0.2)
    assert_shows(page, ev)
    page.select_option("#layout", "predicted")
    page.select_option("#shares", "row")
    shares = [
        percent(s) for s in ev.matrix.view(rows="predicted", normalize="row").values().ravel()
    ]
    assert cells(page) == shares
    page.wait_for_url("**shares=row**")
    assert cells(open_report(cmp, "#" + page.url.split("#")[1])) == shares


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_score_on_the_cutoff_is_not_flagged(open_report, precision):
    score = np.array([0.3, 0.3, 0.8, 0.3, 0.2, 0.1], precision)
    page = open_report(ff.evaluate(truth=[1, 1, 1, 0, 0, 0], score=score), "#score=0.3")
    assert cells(page) == ["3", "0", "2", "1"]


def test_a_score_without_a_natural_cutoff(open_report, customers):
    ev = ff.evaluate(truth=customers["churn"], score=customers["linear"] * 900 - 300)
    page = open_report(ev, "#model=nobody&rows=-3&class=what")
    assert not page.is_visible("#fourfold table")
    page.focus("#slider")
    page.keyboard.press("PageUp")
    assert_shows(page, ev.at(cutoff_shown(page)))


def test_class_order_moves_names_with_numbers(open_report):
    truth, predicted = ["stay"] * 4 + ["churn"] * 2, ["stay"] * 3 + ["churn", "churn", "stay"]
    page = open_report(ff.evaluate(truth=truth, predicted=predicted, classes=["stay", "churn"]))
    assert page.locator("#matrix tbody th span").all_inner_texts() == ["stay", "churn"]
    assert cells(page, "#matrix") == ["3", "1", "1", "1"]
    assert not page.is_visible("#slider")


def test_one_class_against_the_rest(open_report, many_classes):
    given = many_classes(4, 600)
    ev = ff.evaluate(**given)
    page = open_report(ev)
    assert cells(page, "#matrix") == [amount(count) for count in np.asarray(ev.matrix).ravel()]
    page.select_option("#class", "kind 2")
    assert page.inner_text("[data-metric=recall]") == percent(ev["recall[kind 2]"].value)
    set_by(page, "score", value=0.25)
    assert "--score 'SCORE_COLUMN_kind 2'" in page.inner_text("#score-command pre")
    alone = ff.evaluate(truth=given["truth"] == "kind 2", score=given["score"][:, 2], cutoff=0.25)
    assert cells(page) == [amount(count) for count in np.asarray(alone.matrix).ravel()[::-1]]


def test_a_cell_shows_its_rows_at_the_cutoff(open_report, customers):
    ev = ff.evaluate(customers, truth="churn", score="forest", by="region")
    page = open_report(ev, "#score=0.7", with_rows=True)
    assert "holds data rows" in page.inner_text("#checked")
    for word, cell in (("missed", "fn"), ("false alarm", "fp")):
        page.click(f"#fourfold .cell:has-text('{word}')")
        with page.expect_download() as download:
            page.click("#download")
        worst = ev.at(0.7).errors(cell).head(50)
        assert page.locator("#rows tbody th").all_inner_texts() == [str(n) for n in worst["row"]]
        assert pl.read_csv(download.value.path())["id"].equals(worst["id"])
        page.keyboard.press("Escape")
    page.click("#segment-table tr:has-text('Islands') >> text=Worst rows")
    assert set(page.locator("#rows tbody tr > :nth-child(7)").all_inner_texts()) == {"Islands"}


def test_rows_of_one_class_draw_no_curve_and_agree_with_the_result(open_report):
    scores = [0.1, 0.7, 0.8, 0.9]
    compared = ff.compare(truth=[1] * 4, score={"a": scores, "b": scores[::-1]})
    page = open_report(compared)
    assert not page.is_visible("#chart-roc")
    assert compared["a"]["balanced_accuracy"].value == 0.75
    assert page.inner_text("[data-metric=balanced_accuracy]") == "75.0%"
