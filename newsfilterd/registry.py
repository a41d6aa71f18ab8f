"""Finds the installed plugins. A package that fails is named, and the others still load."""

import pkgutil
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any, Literal, TypeAlias, get_args

import pluggy

from newsfilterd import hookspecs
from newsfilterd.api import NewsfilterdError, Plugin, redact

Kind: TypeAlias = Literal["sources", "classifiers", "sinks", "feedback"]


class Registry:
    def __init__(self) -> None:
        self.plugins: dict[Kind, dict[str, Plugin]] = {kind: {} for kind in get_args(Kind)}
        self.origins: dict[tuple[Kind, str], str] = {}
        self.faults: list[str] = []
        manager = pluggy.PluginManager("newsfilterd")
        manager.add_hookspecs(hookspecs)
        # The bundled ones come first, so that no other package can take over their names.
        points = entry_points(group="newsfilterd")
        for point in sorted(points, key=lambda p: not p.module.startswith("newsfilterd_plugins.")):
            try:
                self._add(manager, point.load(), point.value)
            except (Exception, SystemExit) as error:
                self.faults.append(
                    f"plugin {point.name} ({point.value}) failed to load: {describe(error)};"
                    " upgrade or uninstall its package"
                )

    def _add(self, manager: pluggy.PluginManager, module: object, origin: str) -> None:
        manager.register(module, origin)
        try:
            manager.check_pending()
            for kind, known in self.plugins.items():
                for plugins in getattr(manager.hook, f"newsfilterd_{kind}")():
                    for plugin in plugins:
                        if not isinstance(plugin, Plugin):
                            raise TypeError(f"newsfilterd_{kind} must return a list of Plugin")
                        if plugin.name in known:
                            raise ValueError(f"the name {plugin.name} is taken")
                        known[plugin.name] = plugin
                        self.origins[kind, plugin.name] = origin
        finally:
            # One package at a time: pluggy drops a whole call when one implementation raises.
            manager.unregister(module)


def factory_of(plugin: Plugin) -> Callable[..., Any]:
    if isinstance(plugin.factory, str):
        factory: Callable[..., Any] = pkgutil.resolve_name(plugin.factory)
        return factory
    return plugin.factory


def describe(error: BaseException) -> str:
    """Put any error into one line that is safe to log and to store."""
    if isinstance(error, MemoryError):
        return "out of memory; if that lasts, raise the limit on memory"
    expected = isinstance(error, NewsfilterdError)
    text = str(error) if expected else f"{type(error).__name__}: {error}"
    return " ".join(redact(text).encode(errors="replace").decode().split())[:1000]
