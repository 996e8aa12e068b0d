"""Something about the data or the model that the reader has to know."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    #: Stable, for programs. The message is for people and may change.
    code: str
    level: Literal["warning", "note"]
    message: str
    #: Set where the finding concerns one model and not the data.
    model: str | None = None

    def to_dict(self) -> dict[str, str]:
        about = {} if self.model is None else {"model": self.model}
        return {"code": self.code, "level": self.level, "message": self.message, **about}
