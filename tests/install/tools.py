"""Run programs, uv among them."""

import os
import subprocess
import sys
from functools import cache

from uv import find_uv_bin

_UV_NAMES = {"index-url": "UV_DEFAULT_INDEX", "cert": "SSL_CERT_FILE"}


def run(*command, **options):
    """Return the output of a program that must succeed."""
    result = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def uv(*arguments):
    return run(find_uv_bin(), *arguments, env=_settings_of_pip() | dict(os.environ))


@cache
def _settings_of_pip():
    """uv reads none of pip's settings, and would pass by a mirror that pip is told to use."""
    lines = run(sys.executable, "-m", "pip", "config", "list").splitlines()
    settings = dict(line.split("=", 1) for line in lines if "=" in line)
    return {
        name: settings[f"{section}.{key}"].strip("'\"")
        for section in ("global", "install", ":env:")  # the later overrides the earlier
        for key, name in _UV_NAMES.items()
        if f"{section}.{key}" in settings
    }
