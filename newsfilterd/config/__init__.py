"""From the TOML file to typed settings, with every mistake reported at once."""

from newsfilterd.config.load import build_classifier, load_config, parse_config
from newsfilterd.config.settings import Config, PluginUse, Profile, Seeds, SourceUse

__all__ = [
    "Config",
    "PluginUse",
    "Profile",
    "Seeds",
    "SourceUse",
    "build_classifier",
    "load_config",
    "parse_config",
]
