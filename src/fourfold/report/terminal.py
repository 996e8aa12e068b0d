"""Draw blocks in a terminal. Users' text is never read as markup or control codes."""

from collections.abc import Sequence
from io import StringIO

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from fourfold.report.blocks import WIDTH, Block, Grid, Notices, SideBySide, Tone, Words
from fourfold.wording import harmless

_WIDEST = 110
_STYLES: dict[Tone, str] = {
    "plain": "",
    "strong": "bold",
    "quiet": "dim",
    "good": "green",
    "bad": "bold red",
}


def show(blocks: Sequence[Block]) -> None:
    console = Console(highlight=False)
    console.width = (
        min(console.width, _WIDEST) if console.is_terminal else max(WIDTH, console.width)
    )
    with console.capture() as drawn:
        _draw(blocks, console)
    console.file.write(_trimmed(drawn.get()))
    console.file.flush()


def as_text(blocks: Sequence[Block]) -> str:
    text = StringIO()
    _draw(blocks, Console(file=text, width=WIDTH, color_system=None, force_jupyter=False))
    return _trimmed(text.getvalue()).rstrip()


def _trimmed(text: str) -> str:
    return "".join(line.rstrip() + "\n" for line in text.splitlines())


def _draw(blocks: Sequence[Block], console: Console) -> None:
    for place, block in enumerate(blocks):
        if place:
            console.print()
        console.print(_drawn(block))


def _text(words: str | Words) -> Text:
    if isinstance(words, str):
        return Text(harmless(words))
    return Text(harmless(words.text), _STYLES[words.tone])


def _drawn(block: Block) -> RenderableType:
    match block:
        case Words():
            return _text(block)
        case Notices():
            table = Table.grid(padding=(0, 1))
            table.add_column(no_wrap=True)
            table.add_column(overflow="fold")
            for tag, line in block.lines:
                table.add_row(_text(tag), _text(line))
            return table
        case Grid():
            return _grid(block)
        case SideBySide():
            from rich.columns import Columns

            grids = Columns([_grid(grid) for grid in block.grids], padding=(1, 5, 0, 0))
            return Group(_text(Words(block.title, "strong")), grids)


def _grid(grid: Grid) -> RenderableType:
    table = Table(box=None, pad_edge=False, header_style="dim", show_header=any(grid.header))
    for name, side in zip(grid.header, grid.sides, strict=True):
        table.add_column(_text(name), justify="left" if side == "l" else "right", overflow="fold")
    for row in grid.rows:
        table.add_row(*map(_text, row))
    title = [_text(Words(grid.title, "strong"))] if grid.title else []
    caption = [_text(Words(grid.caption, "quiet"))] if grid.caption else []
    return Group(*title, table, *caption)
