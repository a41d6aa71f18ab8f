"""What a command costs."""

import subprocess
import sys
from typing import NamedTuple

# A child inherits its parent's peak memory, so a small go-between starts and measures it.
_GO_BETWEEN = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
_, status, use = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, use.ru_utime + use.ru_stime, use.ru_maxrss)
"""  # noqa: E501


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s wall {self.cpu:6.2f} s CPU {self.megabytes:5.0f} MB"


def measure(command: list[str], statuses: tuple[int, ...] = (0,)) -> Cost:
    result = subprocess.run(
        [sys.executable, "-S", "-c", _GO_BETWEEN, *map(str, command)],
        capture_output=True,
        text=True,
        check=True,
    )
    status, wall, cpu, kilobytes = result.stdout.split()
    if int(status) not in statuses:
        sys.exit(f"{command} ended with status {status}:\n{result.stderr[-3000:]}")
    return Cost(float(wall), float(cpu), int(kilobytes) / 1024)


def median(costs: list[Cost]) -> Cost:
    return Cost(*(sorted(values)[len(values) // 2] for values in zip(*costs, strict=True)))
