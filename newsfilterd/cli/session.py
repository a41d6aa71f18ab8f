"""Gives a command the config and the runtime."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from newsfilterd.config import Config
    from newsfilterd.runtime import Runtime


def config_path() -> Path:
    path: Path = click.get_current_context().find_root().obj
    return path


def open_config() -> Config:
    from newsfilterd.config import load_config

    return load_config(config_path())


def open_runtime() -> Runtime:
    """It is closed when the command ends."""
    from newsfilterd.runtime import Runtime

    return click.get_current_context().with_resource(Runtime(open_config()))


def require_profile(config: Config, name: str | None) -> None:
    from newsfilterd.api import ConfigError
    from newsfilterd.config.tables import suggest

    if name is not None and name not in config.profiles:
        raise ConfigError(f'there is no profile "{name}"; {suggest(name, config.profiles)}')


def find_item(runtime: Runtime, written: str) -> int:
    """Return the item that has this id, or the only one whose id starts so."""
    from newsfilterd.api import ConfigError

    prefix = written.strip().lower()
    usable = len(prefix) >= 4 and prefix.isascii()
    found = runtime.store.items.starting_with(prefix) if usable else []
    if len(found) > 1:
        raise ConfigError(f"several ids start with {written}; give more of it")
    if not found:
        raise ConfigError(f"no item has the id {written!r}; `newsfilterd list` shows the ids")
    return found[0]
