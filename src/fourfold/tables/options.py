"""What a user can say about a file when it does not speak for itself."""

from dataclasses import dataclass

from fourfold.errors import InputError
from fourfold.tables.spelling import NumberReader
from fourfold.wording import quoted

_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    """`--sheet`, `--encoding`, `--delimiter`, `--decimal` and `--missing`."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is '.' or ',', not {quoted(self.decimal)}.")
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise InputError(
                f"--delimiter is one character, such as ';', or the word tab, not {quoted(mark)}."
            )

    @property
    def separator(self) -> str | None:
        """The character that `delimiter` stands for."""
        if self.delimiter is None:
            return None
        return _DELIMITER_WORDS.get(self.delimiter.lower(), self.delimiter)

    def reader(self, usual: str | None = None) -> NumberReader:
        """`usual` is the decimal mark that the file's cells show."""
        return NumberReader(self.missing, self.decimal, usual)
