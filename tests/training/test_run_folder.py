import json
import shlex
import signal
import subprocess
import sys

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import fourfold as ff
from fourfold.cli import run as fourfold

FILES = {"tree.skops", "logistic.skops", "best.skops", "predictions.csv", "report.html"}


@pytest.fixture
def command(churn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    churn.write_csv("customers.csv")
    return shlex.split("train customers.csv --truth churned --models tree,logistic --out run")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_compare_reproduces_the_metrics_from_the_folder(command, tmp_path, capsys):
    assert fourfold([*command, "--cost", "fn=5,fp=1", "--json"]) == 0
    trained, files = json.loads(capsys.readouterr().out), contents(tmp_path / "run")
    assert files.keys() == FILES
    assert files["best.skops"] == files[f"{trained['comparison']['best']}.skops"]
    assert files["predictions.csv"].splitlines()[1].startswith(b"0000")

    names = ["tree", "logistic"]
    from_columns = {
        "score": {name: f"{name}_Score_{{class}}" for name in names},
        "predicted": {name: f"{name}_Predicted" for name in names},
    }
    for answers in (from_columns, {"model": [f"run/{name}.skops" for name in names]}):
        again = ff.compare("run/predictions.csv", truth="churned", **answers).to_dict()
        for first, second in zip(trained["models"], again["models"], strict=True):
            assert first["matrix"] == second["matrix"]
            assert second["metrics"].items() <= first["metrics"].items()


def test_a_run_killed_halfway_leaves_earlier_outputs_whole(command, tmp_path):
    assert fourfold(command) == 0
    before = contents(tmp_path / "run")
    dies_while_saving = (
        "import os, sys, fourfold.cli, fourfold.training.run as run\n"
        "run.write_table = lambda *_: os.kill(os.getpid(), 9)\n"
        "fourfold.cli.run(sys.argv[1:])"
    )
    killed = subprocess.run([sys.executable, "-c", dies_while_saving, *command, "--seed", "1"])
    assert killed.returncode == -signal.SIGKILL
    assert contents(tmp_path / "run") == before


def test_an_input_in_the_folder_is_never_written_over(churn, tmp_path):
    churn.write_csv(tmp_path / "predictions.csv")
    with pytest.raises(ff.InputError, match="is an input"):
        ff.train(tmp_path / "predictions.csv", truth="churned", out=tmp_path)
    assert contents(tmp_path).keys() == {"predictions.csv"}


def test_a_failed_gate_sets_the_exit_status(command, capsys):
    assert fourfold([*command[:-2], "--require", "roc_auc>=0.99"]) == 1
    printed = capsys.readouterr()
    assert "Chosen by cross-validation" in printed.out
    assert printed.out.splitlines()[-1].startswith("FAIL")
    assert "Nothing was saved" in printed.err


def test_the_demo_runs_and_so_do_the_commands_it_offers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert fourfold(["demo"]) == 0
    offered = capsys.readouterr().out.partition("Then try:")[2].strip().splitlines()
    assert len((tmp_path / "fourfold-demo/scored.csv").read_text().splitlines()) == 501
    assert len(offered) == 3
    for line in offered:
        words = shlex.split(line)[1:]
        assert fourfold([*words, *(["--models", "tree"] if words[0] == "train" else [])]) == 0


def test_the_demo_keeps_out_of_a_folder_in_use(tmp_path, capsys):
    (tmp_path / "customers.csv").write_text("my,own\n1,2\n")
    assert fourfold(["demo", "--out", str(tmp_path)]) == 2
    assert "already holds 'customers.csv'" in capsys.readouterr().err
    assert contents(tmp_path) == {"customers.csv": b"my,own\n1,2\n"}


def test_a_model_that_could_not_be_opened_again_is_not_saved(plain, quick, tmp_path):
    own = make_pipeline(FunctionTransformer(lambda rows: rows), LogisticRegression())
    with pytest.raises(ff.InputError, match="'own' cannot be stored"):
        quick(plain, models={"tree": "tree", "own": own}, out=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_train_puts_rows_in_its_own_report_only_when_asked(tmp_path):
    table, out = tmp_path / "t.csv", tmp_path / "run"
    rows = (f"secret{n},{n % 17},{int(n % 17 + n % 5 > 10)}\n" for n in range(200))
    table.write_text("name,x,y\n" + "".join(rows))
    for flags in ([], ["--with-rows"]):
        line = ["train", str(table), "--truth", "y", "--models", "tree", "--out", str(out)]
        assert fourfold([*line, *flags]) == 0
        assert ("secret" in (out / "report.html").read_text(encoding="utf-8")) == bool(flags)
