"""Errors whose message is fit for the user: it names the cause and the next step."""


class NewsfilterdError(Exception):
    """Shown without a traceback. From a plugin, it is tried again with back-off."""


class ConfigError(NewsfilterdError):
    """The config, an option or an input file is wrong, and trying again will not help."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class Unavailable(NewsfilterdError):
    """The other side failed, and is best left alone until `retry_at`."""

    def __init__(self, message: str, retry_at: float | None = None) -> None:
        super().__init__(message)
        self.retry_at = retry_at


class Postponed(Unavailable):
    """Nothing was tried, because the other side asked earlier to be left alone."""


class Gone(NewsfilterdError):
    """The other side says it is closed for good. The user is told at once."""
