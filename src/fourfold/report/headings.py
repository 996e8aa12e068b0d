"""Names as the headings of narrow columns."""

import re
from collections.abc import Sequence

from fourfold.wording import shortened

_SEPARATORS = " _.-"


def headings(names: Sequence[str], width: int) -> list[str]:
    """Where one is too long, the words that all end or begin with go first."""
    words = [re.findall(f"[^{_SEPARATORS}]+[{_SEPARATORS}]*|.", name, re.DOTALL) for name in names]
    for end in (-1, 0):
        while (
            len(names) > 1
            and max(len("".join(own).rstrip(_SEPARATORS)) for own in words) > width
            and min(map(len, words)) > 1
            and len({own[end] for own in words}) == 1
        ):
            for own in words:
                del own[end]
    kept = ["".join(own) for own in words]
    return [
        shortened(own if own == name else own.rstrip(_SEPARATORS), width)
        for own, name in zip(kept, names, strict=True)
    ]
