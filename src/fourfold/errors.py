"""The error that bad input raises."""


class InputError(ValueError):
    """The data or an option cannot be used. The message says what was found and what to do."""
