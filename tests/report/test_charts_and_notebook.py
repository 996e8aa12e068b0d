import re
from xml.etree import ElementTree

import numpy as np
import pytest

import fourfold as ff
from fourfold.cli import run
from fourfold.report.targets import CHART_KINDS


def texts(chart):
    return [node.text for node in ElementTree.fromstring(chart.svg()).iter() if node.text]


def test_every_kind_is_drawn_with_its_data(customers):
    cmp = ff.compare(customers, truth="churn", score=["forest", "tree"], cost="fn=5,fp=1")
    cmp.importance = [("age", 0.2, 0.01), ("region", 0.1, 0.02)]
    for kind in CHART_KINDS:
        svg = cmp.plot(kind).svg()
        assert re.search(r'class="mark-(line|rect|symbol) role-mark[^>]*><path', svg), kind
        assert "NaN" not in svg, kind


def test_the_dot_is_at_the_cutoff(customers):
    ev = ff.evaluate(customers, truth="churn", score="forest", cutoff=0.3)
    chart = ev.plot("roc")
    x, y = re.search(r"mark-symbol role-mark.*?translate\((.*?),(.*?)\)", chart.svg()).groups()
    assert float(x) / chart.spec["width"] == pytest.approx(ev["fpr"].value)
    assert 1 - float(y) / chart.spec["height"] == pytest.approx(ev["recall"].value)


def test_tied_top_scores_draw_the_first_step_of_precision():
    chart = ff.evaluate(truth=[1, 1, 1, 0, 1, 0], score=[0.9] * 4 + [0.2] * 2).plot("pr")
    x, y = re.search(r'mark-line role-mark.*? d="M(.*?),(.*?)L', chart.svg()).groups()
    assert (float(x), 1 - float(y) / chart.spec["height"]) == pytest.approx((0, 3 / 4))


def test_file_formats(tmp_path):
    chart = ff.from_counts(tp=5, fp=1, fn=2, tn=9).plot("matrix")
    for ending, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<svg", "json": b"{"}.items():
        assert chart.save(tmp_path / f"m.{ending}").read_bytes().startswith(start)
    with pytest.raises(ff.InputError, match=r"end in \.png"):
        chart.save(tmp_path / "m.gif")


def test_labels_stay_text():
    names = ["</script>", "<b>", "{{x}}", "=1+1", "日本語", "constructor"]
    ev = ff.from_counts(np.eye(6, dtype=int) + 1, classes=names)
    assert [text for text in texts(ev.plot("matrix")) if text in names] == names * 2
    html = ev._repr_html_()
    assert "&lt;/script&gt;" in html
    assert "</script>" not in html


@pytest.mark.parametrize(
    ("kind", "message"),
    [("rco", "Did you mean 'roc'"), ("roc", "only labels"), ("leaderboard", "from compare")],
)
def test_a_chart_that_cannot_be_drawn_says_why(kind, message):
    with pytest.raises(ff.InputError, match=message):
        ff.from_counts(tp=5, fp=1, fn=2, tn=9).plot(kind)


def test_curves_of_classes(many_classes):
    ev = ff.evaluate(**many_classes(3, 200))
    assert set(ev.classes) <= set(texts(ev.plot("roc")))
    assert "'kind 1'" in ev.plot("deciles", label="kind 1").subject


def test_curves_of_many_classes_say_whose_they_are(many_classes):
    given = many_classes(8, 400)
    given["score"] = {"sharp": given["score"], "blind": given["score"][::-1]}
    cmp = ff.compare(**given)
    chart = cmp.plot("roc")
    assert "ROC curve by class" in texts(chart)
    assert chart.subject.startswith("Model 'sharp'. The 6 largest of 8 classes")
    assert {"sharp", "blind"} <= set(texts(cmp.plot("roc", label="kind 1")))


@pytest.mark.parametrize("goal", ["roc_auc", "recall", "fpr"])
def test_the_leaderboard_stays_within_the_goals_bounds(customers, goal):
    scores = {"perfect": (customers["churn"] == "yes") * 0.9, "tree": customers["tree"]}
    svg = ff.compare(truth=customers["churn"], score=scores, goal=goal).plot("leaderboard").svg()
    ends = re.search(r"X-axis titled.*? from (\S+) to ([^\s\"]+)", svg).groups()
    for end in ends:
        assert 0 <= float(end.replace("−", "-").replace("%", "e-2")) <= 1


def test_notebook_display_is_offline_and_small(customers):
    ev = ff.evaluate(customers, truth="churn", score="forest")
    html = ev._repr_html_()
    assert f"{ev.matrix['no', 'no']:,}" in html
    assert re.findall(r'src="(\w+):', html) == ["data", "data"]
    assert "<script" not in html
    assert len(html) < 100_000


def test_plots_from_the_shell(tmp_path):
    assert run(["counts", "--matrix", "10,5;4,1", "--plots", str(tmp_path / "plots")]) == 0
    assert [file.name for file in (tmp_path / "plots").iterdir()] == ["matrix.png"]
