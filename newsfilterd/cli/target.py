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
    own = (config.path, *(Path(f"{config.database}{end}") for end in ("", "-wal", "-shm")))
    if file.resolve() in map(Path.resolve, own) or (
        file.exists() and any(path.exists() and file.samefile(path) for path in own)
    ):
        raise ConfigError(f"{file} is in use by newsfilterd; choose another name")
