"""Guards the file that a command is told to write."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from newsfilterd.config import Config


def require_target(file: Path, config: Config) -> None:
    from newsfilterd.api import ConfigError

    if not file.parent.is_dir():
        raise ConfigError(f"there is no folder {file.parent}; create it first")
    if file.resolve() in (config.database.resolve(), config.path.resolve()):
        raise ConfigError(f"{file} is in use by newsfilterd; choose another name")
