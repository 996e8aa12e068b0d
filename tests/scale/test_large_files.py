"""When files are counted and not held, and how that ends when something goes wrong."""

import json
import os
import pty
import signal
import subprocess
import sys

import polars as pl
import pytest
from oracles import close
from scale_cases import binary

import fourfold as ff
from fourfold.cli import run
from fourfold.scan.scale.batches import Batches
from fourfold.scan.scale.counters import KindCounter
from fourfold.scan.scale.engine import Engine
from fourfold.tables import open_table

SPARK = pytest.mark.xdist_group("spark")
CALL = {"truth": "y", "score": "other"}
FLAGS = ["--truth", "y", "--score", "other"]


@pytest.fixture
def folder(tmp_path):
    """Three Parquet files in folders such as fold=1."""
    binary().write_parquet(tmp_path / "scored", partition_by="fold")
    return tmp_path / "scored"


@pytest.fixture(params=["batches", "duckdb", pytest.param("spark", marks=SPARK)])
def engine(request):
    if request.param == "spark":
        request.getfixturevalue("spark")
    return request.param


@pytest.fixture
def are_many(monkeypatch):
    monkeypatch.setattr("fourfold.scan.sizing.MANY_ROWS", 1000)
    monkeypatch.setattr("fourfold.scan.sizing._SMALL_FILES", 0)


def test_many_rows_are_batched_unless_they_are_in_memory_already(folder, are_many):
    assert ff.evaluate(folder, **CALL).data.origin
    assert ff.evaluate(binary().lazy(), **CALL).data.origin
    assert not ff.evaluate(binary().lazy().head(1000), **CALL).data.origin
    assert not ff.evaluate(binary(), **CALL).data.origin
    assert not ff.evaluate(folder, **CALL, engine="memory").data.origin


@pytest.mark.parametrize("wish", [{"segments": True}, {"by": "w"}, {"cost": "fn=w,fp=1"}])
def test_what_needs_the_rows_gets_them_if_they_fit(folder, are_many, monkeypatch, wish):
    held = ff.evaluate(folder, **CALL, **wish, engine="memory")
    assert ff.evaluate(folder, **CALL, **wish).to_dict() == held.to_dict()
    monkeypatch.setattr("fourfold.scan.sizing._BYTES_PER_SCORE", 10**6)
    with pytest.raises(ff.InputError, match="needs all rows in memory"):
        ff.evaluate(folder, **CALL, **wish, max_memory="1GB")


def test_max_memory_decides(folder, monkeypatch):
    monkeypatch.setattr("fourfold.scan.sizing._BYTES_PER_SCORE", 10**6)
    assert ff.evaluate(folder, **CALL, max_memory="500MB").data.origin
    assert not ff.evaluate(folder, **CALL, max_memory="2 GiB").data.origin


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_memory": "lots"}, "a size such as 2GB"),
        ({"max_memory": "10MB"}, "the least that will do is 400MB"),
        ({"engine": "dask"}, "memory, batches, duckdb or spark"),
        ({"master": "local"}, "Give --engine spark too"),
    ],
)
def test_bad_options(folder, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(folder, **CALL, **options)


def test_a_missing_extra_is_named_with_its_command(folder, monkeypatch):
    monkeypatch.setattr("fourfold.scan.scale.opening.find_spec", lambda name: None)
    with pytest.raises(ff.InputError, match=r'pip install "\.\[spark\]"'):
        ff.evaluate(folder, **CALL, engine="spark")


def test_counted_rows_are_never_listed_as_if_they_were_there(folder):
    counted = ff.compare(folder, truth="y", score=["other", "single"], engine="batches")
    for attempt in (counted.disagreements, counted.segments, counted["other"].row_table):
        with pytest.raises(ff.InputError, match="needs all rows in memory"):
            attempt()


def test_the_command_with_every_output(folder, engine, on_grid, tmp_path, capsys):
    errors, report = tmp_path / "errors.csv", tmp_path / "report.html"
    words = ["evaluate", str(folder), *FLAGS, "--by", "fold", "--engine", engine]
    assert run([*words, "--errors", str(errors), "--report", str(report)]) == 0
    assert "of exact" in " ".join(capsys.readouterr().out.split())
    held = ff.evaluate(folder, **CALL)
    assert pl.read_csv(errors)["score"].sort().to_list() == held.errors()["score"].sort().to_list()
    assert report.stat().st_size > 10_000


def test_the_command_compares_text_files(engine, tmp_path, capsys):
    path = tmp_path / "scores [1].csv"
    binary()["y", "other", "spelt"].write_csv(path, separator=";")
    assert (
        run(["compare", str(path), *FLAGS, "--score", "spelt", "--engine", engine, "--json"]) == 0
    )
    counted = json.loads(capsys.readouterr().out)
    held = ff.compare(path, truth="y", score=["other", "spelt"]).to_dict()
    assert counted["rows_left_out"] == held["rows_left_out"] > 0
    assert counted["comparison"]["pairs"][0]["p"] == close(
        held["comparison"]["pairs"][0]["p"], 1e-9
    )
    assert [model["error_bound"] for model in counted["models"]] == [0, 0]


def test_a_truncated_file_ends_in_one_line_and_no_output(folder, engine, tmp_path, capsys):
    last = max(folder.rglob("*.parquet"))
    last.write_bytes(last.read_bytes()[:-2000])
    errors = tmp_path / "errors.csv"
    assert run(["evaluate", str(folder), *FLAGS, "--engine", engine, "--errors", str(errors)]) == 2
    told = capsys.readouterr()
    assert (told.out, len(told.err.splitlines())) == ("", 1)
    assert "scored" in told.err
    assert not errors.exists()


def test_data_that_changes_between_passes_is_noticed(monkeypatch):
    table, count = binary().to_dict(), Batches.count

    def shrinking(self, *arguments, **options):
        found = count(self, *arguments, **options)
        self._table = open_table(binary().head(1400))
        return found

    monkeypatch.setattr(Batches, "count", shrinking)
    with pytest.raises(ff.InputError, match="changed between two passes"):
        ff.evaluate(table, **CALL, by="fold", engine="batches")


def test_ctrl_c_between_batches(ctrl_c, folder, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(KindCounter, "add", lambda *_: signal.raise_signal(signal.SIGINT))
    errors = tmp_path / "errors.csv"
    words = ["evaluate", str(folder), *FLAGS, "--engine", "batches", "--errors", str(errors)]
    assert run(words) == 130
    assert capsys.readouterr().err.startswith("Error: Interrupted.")
    assert not errors.exists()


def test_ctrl_c_stops_duckdb(ctrl_c, tmp_path, monkeypatch):
    path, count = tmp_path / "rows.parquet", Engine.count
    pl.select(y=pl.int_range(5_000_000) % 2, other=0.5).write_parquet(path)

    def interrupted(*arguments, **options):
        ctrl_c(0.3)
        return count(*arguments, **options)

    monkeypatch.setattr(Engine, "count", interrupted)
    with pytest.raises(KeyboardInterrupt):
        # So many rows that the test would not end if the query had to.
        ff.evaluate([path] * 5000, **CALL, engine="duckdb")


def test_a_terminal_gets_a_progress_bar(folder):
    script = (
        "import sys, fourfold as ff, fourfold.scan.scale.batches as b; b._WORTH_A_BAR = 0;"
        "ff.evaluate(sys.argv[1], truth='y', score='other', engine='batches')"
    )
    screen, terminal = pty.openpty()
    command, settings = [sys.executable, "-c", script, folder], os.environ | {"TERM": "xterm"}
    subprocess.run(command, stderr=terminal, env=settings, check=True)
    os.set_blocking(screen, False)
    assert b"Counting rows" in os.read(screen, 10_000)


def test_small_inputs_import_none_of_this():
    script = (
        "import sys, fourfold as ff; ff.evaluate(truth=[0, 1], score=[0.2, 0.7]).to_dict();"
        "print([m for m in sys.modules if 'scale' in m or m in ('polars', 'duckdb', 'narwhals')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
