"""python -m benchmarks.quality DATA BENCHMARK [--tasks KIND]...

DATA holds streams/ and, for `spam`, spamassassin/<group>/*.txt.
"""

import argparse
from pathlib import Path

from benchmarks.quality import calibration, daemon, replays, spam

REPLAYS = "default", "baselines", "users", "dropped"

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("benchmark", choices=[*REPLAYS, "spam", "replay", "scale", "calibrate"])
parser.add_argument("--tasks", action="append", choices=["bundled", "generated", "titles"])
arguments = parser.parse_args()

if arguments.benchmark in REPLAYS:
    run = getattr(replays, arguments.benchmark)
    run(arguments.data / "streams", arguments.tasks or ["bundled"])
elif arguments.benchmark == "spam":
    spam.spam(arguments.data / "spamassassin")
elif arguments.benchmark == "calibrate":
    calibration.calibrate(arguments.data / "streams")
else:
    getattr(daemon, arguments.benchmark)(arguments.data / "streams")
