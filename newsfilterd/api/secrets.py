"""Passwords and tokens: fetched late, and kept out of everything that is logged or stored."""

import os
import re
from pathlib import Path
from typing import Literal

from newsfilterd.api.errors import NewsfilterdError

COMMAND_TIMEOUT = 60
_SHORTEST_HIDDEN = 6  # hiding a shorter one would garble messages, and so give it away
_URL_LOGIN = re.compile(r"(?<=://)[^/\s?#]*@")
_URL_SECRET = re.compile(
    r"(?i)([?&;][\w.-]{0,40}?(?:token|key|secret|pass(?:word|wd)?|auth|sig(?:nature)?)=)[^&\s#]+"
)

# Process-wide on purpose: a secret must stay hidden whichever code quotes it.
_revealed: dict["Secret", str] = {}


class Secret:
    """An option of this type, say `password`, is set as `password`, `password_file`,
    `password_env` or `password_command`."""

    def __init__(
        self,
        setting: str,
        form: Literal["value", "file", "env", "command"] = "value",
        *,
        key: str = "secret",
        directory: Path = Path(),
    ) -> None:
        self._setting = setting
        self._form = form
        self._directory = directory
        self.key = key

    def __repr__(self) -> str:
        return f"Secret({self.key})"

    @property
    def is_literal(self) -> bool:
        """It stands in the config itself, so even a factory may reveal it."""
        return self._form == "value"

    def reveal(self) -> str:
        """Fetch the secret anew, so that a changed password or a fresh token is picked up."""
        value = self._fetch()
        if not value:
            raise NewsfilterdError(f"{self.key} gives an empty value; check that setting")
        _revealed[self] = value
        return value

    def _fetch(self) -> str:
        if self._form == "value":
            return self._setting
        if self._form == "env":
            if self._setting not in os.environ:
                raise NewsfilterdError(f"{self.key}: set the variable {self._setting}")
            return os.environ[self._setting]
        output = self._read_file() if self._form == "file" else self._run_command()
        return next(iter(output.splitlines()), "")

    def _read_file(self) -> str:
        path = self._directory / os.path.expanduser(os.path.expandvars(self._setting))
        try:
            return path.read_text("utf-8-sig")
        except OSError as error:
            raise NewsfilterdError(f"{self.key}: cannot read {path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise NewsfilterdError(f"{self.key}: save {path} as UTF-8") from None

    def _run_command(self) -> str:
        import subprocess

        try:
            return subprocess.run(
                self._setting,
                shell=True,
                cwd=self._directory,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=COMMAND_TIMEOUT,
                check=True,
            ).stdout
        # Neither the command nor its output is quoted: either may hold the secret.
        except subprocess.CalledProcessError as error:
            problem = f"ended with status {error.returncode}"
        except subprocess.TimeoutExpired:
            problem = f"did not end within {COMMAND_TIMEOUT} s"
        raise NewsfilterdError(f"{self.key} {problem}; run it by hand to see why")


def redact(text: str) -> str:
    """Hide every revealed secret, and the logins and tokens in URLs."""
    for value in list(_revealed.values()):
        if len(value) >= _SHORTEST_HIDDEN:
            text = text.replace(value, "***")
    return _URL_SECRET.sub(r"\1***", _URL_LOGIN.sub("", text))
