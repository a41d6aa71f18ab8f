"""Runs the real commands in a forked child, and kills it. Forking spares the imports each time.

Each line of input is JSON: `commands`, and at most one of `seconds` and `commit`. The answer is
the child's exit status.
"""

import importlib
import itertools
import json
import os
import signal
import sqlite3
import sys
import time
import traceback

from newsfilterd.cli import main

PRELOADED = """
    imapclient jinja2 pycurl scipy.sparse smtplib newsfilterd.profiles.models
    newsfilterd.pipeline.cycle
    newsfilterd_plugins.sinks.digest.sending newsfilterd_plugins.sources.feed.document
"""


def die_at(moment):
    """Moment 0 is just before the first commit, 1 just after it, 2 just before the second..."""
    moments = itertools.count()

    def pass_moment():
        if next(moments) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    class Mortal(sqlite3.Connection):
        def __exit__(self, *exception):
            pass_moment()
            super().__exit__(*exception)
            pass_moment()

    connect = sqlite3.connect
    sqlite3.connect = lambda *arguments, **options: connect(*arguments, factory=Mortal, **options)


def live(commands, commit):
    os.dup2(2, 1)
    if commit is not None:
        die_at(commit)
    for command in commands:
        sys.argv[1:] = command
        try:
            main()
        except SystemExit as end:
            if end.code:
                return end.code
    return 0


def serve(commands, seconds=None, commit=None):
    if not (child := os.fork()):
        try:
            os._exit(live(commands, commit))
        except BaseException:
            traceback.print_exc()
            os._exit(70)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for module in PRELOADED.split():
        importlib.import_module(module)
    for line in sys.stdin:
        print(serve(**json.loads(line)), flush=True)
