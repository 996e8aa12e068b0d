"""The command line: what it prints, and its exit status."""

import json
import shlex
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from oracles import class_sample, close, sample, warnings

import fourfold as ff
from fourfold.cli import run
from fourfold.stats.metrics import METRICS


@pytest.fixture
def shell(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    y, p = sample(1000)
    other = np.random.default_rng(1).permutation(p) / 2 + p / 2
    pl.DataFrame(
        {"y": np.where(y, "sick", "well"), "p_sick": p, "other": other, "note": "=1+1"}
    ).write_csv("t.csv")

    def call(line, status=0):
        assert run(shlex.split(line)) == status
        printed = capsys.readouterr()
        assert (
            status == 2
            or "--json" in line
            or "--markdown" in line
            or max(map(len, printed.out.splitlines())) <= 80
        )
        return " ".join((printed.err if status == 2 else printed.out).split())

    return call


def metrics(printed):
    (model,) = json.loads(printed)["models"]
    return model["metrics"], model["per_class"]


def test_a_model_worse_than_the_baseline(shell):
    line = "counts --matrix '10,5;4,1' --classes yes,no"
    found, _ = metrics(shell(f"{line} --json"))
    values = [found[name]["value"] for name in ("accuracy", "precision", "recall", "f1")]
    assert values == close([11 / 20, 10 / 14, 10 / 15, 20 / 29])
    assert "worse than always answering 'yes' (75.0%)" in shell(line)
    assert "= 2 × 10 / (2 × 10 + 4 + 5) = 0.690" in shell(f"{line} --explain")
    assert shell("counts --matrix '10,4;5,1' --classes yes,no --rows predicted --json") == shell(
        f"{line} --json"
    )


def test_a_model_that_always_answers_blue(shell):
    line = "counts --matrix '92,0;8,0' --classes Blue,Red"
    found, by_class = metrics(shell(f"{line} --json"))
    assert [by_class["Blue"][name]["value"] for name in ("precision", "recall", "f1")] == close(
        [0.92, 1, 23 / 24]
    )
    assert (by_class["Red"]["recall"]["value"], by_class["Red"]["precision"]["value"]) == (0, None)
    assert (found["accuracy"]["value"], found["precision_macro"]["value"]) == (0.92, None)
    opening = shell(line).partition("Warning")[0]
    assert opening.startswith("It never finds 'Red'")
    assert "no better than always answering 'Blue'" in opening


def test_a_nearly_perfect_model(shell):
    line = "counts --tp 149 --fp 0 --fn 3 --tn 156 --positive sick"
    found, _ = metrics(shell(f"{line} --json"))
    values = [found[name]["value"] for name in ("accuracy", "precision", "recall", "f1")]
    assert values == close([305 / 308, 1, 149 / 152, 298 / 301])
    assert found["precision"]["low"] < 0.98
    assert shell(line).startswith("Of 152 rows that are 'sick', it found 149")
    assert "Warning" not in shell(line)


def test_four_cells_follow_the_positive_class_wherever_it_is_listed():
    for classes, positive in (("no,yes", None), ("yes,no", None), ("a,b", "b"), ("a,b", None)):
        assert (
            ff.from_counts(tp=3, fn=1, fp=5, tn=7, classes=classes, positive=positive)[
                "recall"
            ].value
            == 0.75
        )


def test_layouts(shell):
    line = "counts --matrix '30,10;5,55' --classes a,b"
    assert "predicted \\ actual a b total a 30 5 35 b 10 55 65" in shell(
        f"{line.replace('10;5', '5;10')} --rows predicted"
    )
    assert "a 75.0% 25.0% 40" in shell(f"{line} --normalize row")
    assert "a 85.7% 15.4% 40" in shell(f"{line} --normalize column")
    assert "a 30.0% 10.0% 40" in shell(f"{line} --normalize all")


def test_json_is_what_python_gives(shell):
    expected = ff.evaluate("t.csv", truth="y", score="p_sick", cost={"fn": 5, "fp": 1}).to_dict()
    assert (
        json.loads(shell("evaluate t.csv --truth y --score p_sick --cost fn=5,fp=1 --json"))
        == expected
    )


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--all --explain --gains",
        "--cutoff best",
        "--cutoff -1",
        "--top 10% --by other --segments",
    ],
)
@pytest.mark.parametrize("command", ["evaluate t.csv", "compare t.csv --score b=other"])
def test_output_fits_80_columns_and_states_the_positive_class(shell, command, options):
    assert "positive class 'sick'" in shell(f"{command} --truth y --score p_sick {options}")


@pytest.mark.parametrize(
    ("rule", "status"),
    [("recall>=0.3", 0), ("recall>=99%", 1), ("recall.low>0.6", 1), ("recal>0.1", 2)],
)
def test_gates_set_the_exit_status(shell, rule, status):
    printed = shell(
        f"evaluate t.csv --truth y --score p_sick --require 'auc>0.5' --require '{rule}'", status
    )
    assert ("PASS recall", "FAIL recall", "Did you mean")[status] in printed


def test_an_undefined_metric_fails_its_gate(shell):
    for rule in ("precision>=0", "precision<=1"):
        assert "undefined" in shell(f"counts --tp 0 --fp 0 --fn 3 --tn 9 --require '{rule}'", 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate absent.csv --truth y --score p", "absent.csv"),
        ("evaluate t.csv", "fourfold evaluate t.csv --truth y --score p_sick"),
        ("evaluate t.csv --truth y --score p_sik", "Did you mean 'p_sick'"),
        ("evaluate t.csv --truth y --scor p", "--help"),
        ("evaluate t.csv --truth y --score p_sick --errors t.csv", "t.csv"),
        ("compare t.csv --truth y --score p_sick --score p_sick", "Two models"),
        ("counts --tp 1 --fp 2", "Missing: --fn and --tn"),
        ("counts --matrix '1,2;3'", "as many columns as rows"),
        ("counts --matrix '1,-2;3,4'", "holds -2"),
        ("counts --matrix '1,2;3,4' --classes a,b,c", "lists 3"),
        ("explain acuracy", "Did you mean 'accuracy'"),
        ("frobnicate", "frobnicate"),
    ],
)
def test_bad_input_exits_with_2(shell, line, message):
    assert message in shell(line, 2)


def test_errors_file_keeps_text_as_text(shell):
    shell("evaluate t.csv --truth y --score p_sick --errors e.csv --cell fp")
    written = pl.read_csv("e.csv")
    assert written.height == ff.evaluate("t.csv", truth="y", score="p_sick").matrix["well", "sick"]
    assert not written["note"][0].startswith("=")


def test_explain(shell):
    assert all(name in shell("explain") for name in METRICS)
    assert "sensitivity" in shell("explain recall")
    assert shell("explain type II error").startswith("False negative rate")


def test_markdown_is_a_table_with_the_gate(shell):
    printed = shell(
        "compare t.csv --truth y --score p_sick --score other --no-worse-than p_sick --markdown", 1
    )
    assert "| ROC AUC |" in printed
    assert "**FAIL** 'other'" in printed


def test_labels_stay_text_in_the_terminal_and_in_markdown():
    ev = ff.from_counts([[5, 1], [2, 6]], classes=["[bold]\x1b[2Jx", "<b>a|b @c"])
    assert "[bold]\\x1b[2Jx" in ev.summary()
    assert "\\<b\\>a\\|b @\u2060c" in ev.to_markdown()


@pytest.mark.parametrize("classes", [3, 12, 40, 600])
def test_any_number_of_long_labels_fits(classes):
    y, p = class_sample(3000, classes, strength=2.5)
    names = np.array(
        [f"a rather long name that the classes share {k} and a tail" for k in range(classes)]
    )
    ev = ff.evaluate(truth=names[y], predicted=names[p.argmax(axis=1)])
    assert max(map(len, ev.summary().splitlines())) <= 80
    assert len(ev.summary().splitlines()) < 70
    assert (ev.to_dict()["models"][0]["matrix"] is None) == (classes > 500)


def test_a_healthy_model_gets_no_warning_and_a_miscalibrated_one_does():
    for seed in range(10):
        for y, p in (
            sample(500, seed=seed),
            sample(3000, 0.05, 2.5, seed),
            class_sample(seed=seed),
        ):
            assert warnings(ff.evaluate(truth=y, score=p)) == set()
    y, p = sample(2000)
    assert "badly-calibrated" in warnings(ff.evaluate(truth=y, score=p**0.3))


def test_starting_up_loads_nothing_heavy():
    code = (
        "import sys, fourfold.cli; fourfold.cli.run(['--help']); print(*sys.modules, "
        "file=sys.stderr)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "polars", "scipy", "sklearn"} & set(loaded.stderr.split())


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "fourfold", "explain"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
