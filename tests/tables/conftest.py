import pytest

from fourfold.errors import InputError
from fourfold.tables import ReadOptions, blocks, delimited, open_table


@pytest.fixture
def write(tmp_path):
    """Puts text or bytes in a file, and gives its path."""

    def write(content, name="rows.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def pairs():
    """The label 'y' and the number 'p' of each row."""

    def pairs(data, **options):
        labels, numbers = open_table(data, ReadOptions(**options)).read(["y"], ["p"])
        return list(zip(labels["y"], numbers["p"], strict=True))

    return pairs


@pytest.fixture
def refusal(pairs):
    """The one line with which the data is refused."""

    def refusal(data, **options):
        with pytest.raises(InputError) as caught:
            pairs(data, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def as_if_large(monkeypatch):
    """Makes a few rows take the path of a large file: many blocks, only the needed columns."""
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    monkeypatch.setattr(blocks, "SMALL_BLOCK", 0)
