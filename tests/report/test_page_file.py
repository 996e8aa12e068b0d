"""What the page's file holds, and what it does not."""

import json
import re
import shlex
from html import unescape

import numpy as np
import pytest

import fourfold as ff
from fourfold.cli import run
from fourfold.report.page.bundle import chart_library
from fourfold.results.publishing.commands import for_model, reproducing


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"))[1])


@pytest.mark.parametrize("model", ["forest", "boosting", "tree"])
def test_every_stop_has_the_counts_of_its_cutoff(customers, tmp_path, model):
    ev = ff.evaluate(customers, truth="churn", score=model, by="region")
    (entry,) = data_of(ev.save(tmp_path / "r.html"))["models"]
    score, churned = customers[model].to_numpy(), (customers["churn"] == "yes").to_numpy()
    flagged = score > np.array(entry["ladders"]["1"]["cutoffs"], score.dtype)[:, None]
    assert entry["ladders"]["1"]["rows"] == sorted(set(flagged.sum(axis=1)))
    assert (flagged[0].sum(), flagged[-1].sum()) == (0, len(score))
    regions = [view["where"].removeprefix("region = ") for view in entry["views"][1:]]
    assert regions == ["Islands", "North", "South"]
    for view in entry["views"]:
        inside = np.array([view.get("where", r).endswith(r) for r in customers["region"]])
        assert view["scores"]["1"]["tp"] == (flagged & churned & inside).sum(axis=1).tolist()
        assert view["scores"]["1"]["fp"] == (flagged & ~churned & inside).sum(axis=1).tolist()


def test_stops_are_exact_where_an_engine_counted_on_a_grid(tmp_path, monkeypatch):
    monkeypatch.setattr("fourfold.accumulator.MOST_WAITING", 1000)
    monkeypatch.setattr("fourfold.scan.scale.running._MOST_OF_ONE", 20_000)
    rng = np.random.default_rng(0)
    score, truth = rng.random(150_000), rng.integers(2, size=150_000)
    counted = ff.Accumulator()
    for half in np.split(np.arange(len(score)), 2):
        counted.update(truth=truth[half], score=score[half])
    ev = counted.result()
    assert ev.error_bound > 0
    (entry,) = data_of(ev.save(tmp_path / "r.html"))["models"]
    rising = np.sort(score[truth == 1])
    above = len(rising) - rising.searchsorted(entry["ladders"]["1"]["cutoffs"], "right")
    assert entry["views"][0]["scores"]["1"]["tp"] == above.tolist()


def test_size_does_not_grow_with_the_rows(tmp_path):
    rng, rows = np.random.default_rng(0), 200_000
    truth = np.arange(rows) % 2
    scores = {name: (rng.random(rows) + truth / 2) / 1.5 for name in "abcd"}
    cmp = ff.compare(truth=truth, score=scores, weight=rng.random(rows), cost="fn=3.3,fp=1")
    assert cmp.save(tmp_path / "r.html").stat().st_size < 1_500_000


def test_many_models_and_groups_are_bounded_and_told(tmp_path):
    rng = np.random.default_rng(0)
    table = {f"m{n}": rng.random(900) for n in range(12)}
    table |= {"y": rng.integers(2, size=900), "shop": [f"shop {n % 60}" for n in range(900)]}
    path = ff.compare(table, truth="y", score=list(table)[:12], by="shop").save(tmp_path / "r.html")
    assert path.stat().st_size < 1_500_000
    held = [len(m["views"]) - 1 + m["segmentsLeftOut"] for m in data_of(path)["models"]]
    assert held == [60] * 12


def test_infinite_scores(tmp_path):
    ev = ff.evaluate(truth=[1, 0, 1, 0], score=[np.inf, 2, 1, -np.inf], cutoff=1.5)
    (entry,) = data_of(ev.save(tmp_path / "r.html"))["models"]
    assert entry["views"][0]["scores"]["1"]["tp"] == [0, 1, 1, 2]


def test_no_rows_and_no_folders(customers, tmp_path):
    folder = tmp_path / "secret-project"
    folder.mkdir()
    customers.drop("churn").head(-2).write_csv(folder / "scores.csv")
    customers.select("id", "churn").tail(-3).write_csv(folder / "truth.csv")
    joined = {"truth_file": folder / "truth.csv", "on": "id"}
    ev = ff.evaluate(folder / "scores.csv", truth="churn", score="forest", **joined)
    text = ev.save(folder / "r.html").read_text("utf-8")
    assert "evaluate scores.csv" in text
    assert "3 rows of scores.csv found no 'id' in truth.csv." in unescape(text)
    assert "secret-project" not in text
    assert "customer-" not in text


@pytest.mark.parametrize(
    "command",
    [
        "evaluate c.csv --truth churn --score forest --cost fn=5,fp=1 --by region --weight weight",
        "compare c.csv --truth churn --score 'my one=forest' --score tree --cutoff=-0.5 --segments",
        "counts --tp 149 --fp 2 --fn 3 --tn 156 --cost fn=2,fp=1",
        "counts --matrix '10,5;4,1' --classes b,a --rows predicted",
    ],
)
def test_the_command_shown_gives_the_same_result(customers, tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    customers.write_csv("c.csv")
    assert run([*shlex.split(command), "--json", "--report", "first.html"]) == 0
    first = json.loads(capsys.readouterr().out)

    again = unescape(re.search("<pre>(.*?)</pre>", (tmp_path / "first.html").read_text("utf-8"))[1])
    assert run([*shlex.split(again)[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == first


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"top": "10%"}, "--top 10% --rank"),
        ({"top": 4000, "cutoff": "best"}, None),
        ({"cutoff": 0.3}, None),
    ],
)
def test_only_a_capacity_that_is_used_up_makes_a_call_list(customers, options, flags):
    ev = ff.evaluate(customers, truth="churn", score="forest", **options)
    assert for_model(ev)["top"] == flags


def test_training_for_a_capacity_makes_a_call_list(customers):
    rows = customers.select("churn", "forest").head(400)
    run = ff.train(rows, truth="churn", models="logistic", top=20, progress=False)
    assert for_model(run.comparison["logistic"])["top"] == "--top 20 --rank"


def test_values_from_python_are_named_as_placeholders():
    ev = ff.evaluate(truth=[0, 1], score=[0.2, 0.7], weight=[1, 2.5])
    assert reproducing(ev)["command"] == (
        "fourfold evaluate DATA.csv --truth TRUTH_COLUMN --score SCORE_COLUMN --weight WEIGHT "
        "--report report.html"
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--report r.pdf", "has to end in .html"),
        ("--export r.csv", "has to end in .xlsx"),
        ("--with-rows", "Give --report"),
        ("--plots taken", "is a file, not a folder"),
    ],
)
def test_bad_targets_are_refused_before_reading(tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken").touch()
    assert run(["evaluate", "absent.csv", "--truth", "y", "--score", "p", *flags.split()]) == 2
    assert message in capsys.readouterr().err


def test_a_damaged_cache_is_rebuilt(bundle_cache):
    script = chart_library()
    (cached,) = bundle_cache.iterdir()
    cached.write_bytes(cached.read_bytes()[:1000])
    assert len(chart_library()) == len(script)
    assert cached.stat().st_size > len(script)


def test_the_command_keeps_the_order_of_a_cost_matrix(tmp_path):
    (path := tmp_path / "c.csv").write_text("y,p\n0,0\n1,0\n1,0\n0,0\n1,1\n")
    ev = ff.evaluate(path, truth="y", predicted="p", classes=[1, 0], cost=[[0, 10], [1.5, 0]])
    command = reproducing(ev)["command"]
    assert "--classes 1,0 --cost '0,10;1.5,0'" in command
