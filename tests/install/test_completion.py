"""Completion in real shells, loaded as docs/install.md says."""

import os
import shutil
import sysconfig

import pytest

from tests.install.tools import run

# Each sets up what its shell does on a press of Tab, and prints the candidates.
SCRIPTS = {
    "bash": """
        eval "$(_NEWSFILTERD_COMPLETE=bash_source newsfilterd)"
        COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        $(complete -p newsfilterd | sed -E 's/.*-F ([^ ]+).*/\\1/') newsfilterd
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """,
    "zsh": """
        autoload -U compinit; compinit -u -D
        eval "$(_NEWSFILTERD_COMPLETE=zsh_source newsfilterd)"
        _describe() {{ print -l -- ${{${{(P)@[-2]}}%%:*}} }}
        words=({line}); CURRENT=$#words
        $_comps[newsfilterd]
    """,
    "fish": """
        _NEWSFILTERD_COMPLETE=fish_source newsfilterd | source
        complete --do-complete '{line}' | string split --fields 1 \\t
    """,
}


@pytest.mark.parametrize("shell", SCRIPTS)
@pytest.mark.parametrize(
    ("line", "expected"), [("newsfilterd plu", "plugins"), ("newsfilterd run --on", "--once")]
)
def test_tab_completes_commands_and_options(shell, line, expected, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    env = {"HOME": str(tmp_path), "PATH": path}
    assert run(shell, "-c", SCRIPTS[shell].format(line=line), env=env).split() == [expected]
