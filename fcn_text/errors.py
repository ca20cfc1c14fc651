"""Faults that a user can mend. Each message is one line that names the cause."""


class Error(Exception):
    """The base of every error that fcn-text raises on purpose."""


class ImageError(Error, ValueError):
    """A picture cannot be read. From `detect_many`, `index` is its source's place among the inputs."""

    index: int | None = None

    def __init__(self, source: str | None, cause: str) -> None:
        super().__init__(source, cause)
        self.source = source
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}" if self.source else self.cause


class TooLargeError(ImageError):
    """A picture has more pixels than the limit allows."""


class LabelError(Error, ValueError):
    """Labels or predictions are missing, malformed or ambiguous."""


class ModelError(Error, ValueError):
    """A model is unknown, damaged, or asked for something that it was not trained for."""


class UsageError(Error, ValueError):
    """An argument or flag has a value that makes no sense."""


class ServerError(Error):
    """The model server failed or could not be reached."""
