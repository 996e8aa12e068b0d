"""A progress bar, where someone is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

#: Takes what is being done now, and how many more steps are done.
Tell = Callable[[str, int], None]


@contextmanager
def progress_bar(steps: int, *, is_wanted: bool) -> Iterator[Tell]:
    console = Console(stderr=True)
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    is_hidden = not (is_wanted and console.is_terminal)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=is_hidden
    ) as bar:
        task = bar.add_task("", total=steps)
        yield lambda doing, done: bar.update(task, description=doing, advance=done)
