"""Writes docs/commands.md from the program's help: python -m tests.docs.commands"""

import click

from newsfilterd.cli import cli
from tests.docs.pages import ROOT

PAGE = ROOT / "docs" / "commands.md"
HOW = "python -m tests.docs.commands"
_OPENING = f"""\
# Commands

<!-- Generated from --help. Do not edit; run: {HOW} -->

Data goes to standard output, and logs and progress to standard error. `--config` and `--verbose`
come before the command.
"""


def render():
    root = click.Context(cli, info_name="newsfilterd", terminal_width=88, **cli.context_settings)
    parts = [_OPENING, _help(root)]
    for name in cli.list_commands(root):
        context = click.Context(cli.get_command(root, name), parent=root, info_name=name)
        parts += [f"## {name}\n", _help(context)]
    return "\n".join(parts)


def _help(context):
    return f"```text\n{context.get_help()}\n```\n"


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
