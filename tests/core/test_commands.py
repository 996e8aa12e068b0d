"""The command line: what it prints, and its exit status."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from oracles import class_sample, close, sample, warnings

import fourfold as ff
from fourfold.cli import run
from fourfold.cli.app import COMMANDS, app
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
        ("evaluate --truht y t.csv", "Did you mean --truth"),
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


def started(line, **how):
    """The command in a process of its own."""
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | how
    return subprocess.run([sys.executable, "-m", "fourfold", *shlex.split(line)], text=True, **how)


@pytest.mark.parametrize(
    ("line", "stream", "status"),
    [("explain", "stdout", 141), ("--help", "stdout", 141), ("evaluate", "stderr", 2)],
)
def test_a_closed_pipe_is_quiet_and_no_failed_gate(line, stream, status):
    reading, writing = os.pipe()
    os.close(reading)
    ended = started(line, **{stream: writing})
    os.close(writing)
    assert (ended.returncode, ended.stdout or "", ended.stderr or "") == (status, "", "")


@pytest.mark.parametrize("line", ["counts --matrix '1,2;3,4'", "counts --help"])
def test_no_color(line):
    terminal = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"}
    printed = (started(line, env=terminal | {"NO_COLOR": word}).stdout for word in ("", "1"))
    assert [bool(re.search(r"\x1b\[(\d;)?3\d", text)) for text in printed] == [True, False]


def test_a_damaged_file_gets_one_line(tmp_path):
    path = tmp_path / "t.arrow"
    pl.DataFrame({"y": np.arange(1000) % 2, "p": 0.5}).write_ipc(path)
    path.write_bytes(path.read_bytes()[:1000] + path.read_bytes()[9000:])
    ended = started("evaluate t.arrow --truth y --score p", cwd=tmp_path)
    (line,) = ended.stderr.splitlines()
    assert (ended.returncode, line[:26]) == (2, "Error: Cannot read t.arrow")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_parse(shell, command):
    _, *examples = shell(f"{command} --help").partition("Examples:")[2].split("fourfold ")
    assert examples
    for example in examples:
        assert app.parse_args(example, exit_on_error=False)[0].__name__ == command


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_flags_metrics_and_files(shell):
    assert run(["--install-completion", "--shell", "bash", "--output", "script"]) == 0
    typed = {
        "ev": "evaluate",
        "evaluate t.": "t.csv",
        "evaluate t.csv --subj": "--subject-to",
        "evaluate t.csv --goal f1_ma": "f1_macro",
        "explain spec": "specificity",
    }
    script = f"""
        fourfold() {{ {shlex.quote(sys.executable)} -m fourfold "$@"; }}
        source ./script
        for line in "$@"; do
            COMP_LINE="fourfold $line" COMP_POINT=${{#COMP_LINE}} COMP_WORDS=($COMP_LINE)
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)) COMPREPLY=()
            _fourfold; echo "${{COMPREPLY[0]}}"
        done
    """
    ended = subprocess.run(["bash", "-c", script, "-", *typed], capture_output=True, text=True)
    assert ended.stdout.split() == list(typed.values())


def test_the_offered_command_keeps_how_the_file_is_read(shell, tmp_path):
    y, p = sample(100)
    table = pl.DataFrame({"y": y, "bill": 100 * p[::-1], "a": p, "b": p**2})
    table.write_csv(tmp_path / "odd.txt", separator="~")
    offered = shell("compare odd.txt --delimiter '~'", 2).partition("Try: fourfold ")[2]
    assert "bill" not in offered
    assert "ROC AUC" in shell(offered)
