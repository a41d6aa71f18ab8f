import argparse
import compileall
import tempfile
from pathlib import Path

import newsfilterd
import newsfilterd_plugins
from benchmarks import peers
from benchmarks.peers import mail, polls, programs, scale, table

PARTS = {
    "delivering": polls.delivering,
    "filtering": polls.filtering,
    "idle": polls.idle,
    "feeds": scale.feeds,
    "commands": scale.commands,
    "tools": scale.tools,
    "classifying": mail.classify,
    "mailbox": mail.large,
    "append": mail.append,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=peers.__doc__)
parser.add_argument("data", type=Path, help="the folder of corpora; see docs/benchmarks.md")
parser.add_argument("--only", action="append", choices=PARTS)
arguments = parser.parse_args()
programs.install(newsboat="newsboat", bogofilter="bogofilter", dovecot="dovecot-imapd")
for package in (newsfilterd, newsfilterd_plugins):  # as pip does, except in an editable install
    compileall.compile_dir(package.__path__[0], quiet=1)
print(table.HEADER)
for name in arguments.only or PARTS:
    with tempfile.TemporaryDirectory() as root:
        PARTS[name](arguments.data, Path(root))
