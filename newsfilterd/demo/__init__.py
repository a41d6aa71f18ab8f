"""A scratch installation, and a stand-in for the user at their mail client."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from email import policy
from email.parser import BytesHeaderParser
from pathlib import Path

from newsfilterd import locks
from newsfilterd.config import load_config
from newsfilterd.pipeline import cycle
from newsfilterd.pipeline.tally import Progress, Tally
from newsfilterd.runtime import Runtime

SAMPLES = Path(__file__).parent / "samples"
PROFILE = "news"

_CONFIG = """\
feeds = {feeds}

[daemon]
data_dir = "data"
backlog = "all"

[sinks.mail]
type = "folder"
maildir = "Maildir"
"""


@dataclass(frozen=True)
class Message:
    path: Path
    subject: str


class Scratch:
    def __init__(self, directory: Path, feeds: Sequence[str]) -> None:
        """Without `feeds` of the user's own, it reads the samples that `publish` puts out."""
        self.directory = directory
        self.config = directory / "config.toml"
        self.maildir = directory / "Maildir"
        own = [str(Path(feed).absolute()) if Path(feed).is_file() else feed for feed in feeds]
        samples = sorted(f"feeds/{file.name}" for file in (SAMPLES / "monday").iterdir())
        listed = json.dumps(own or samples, indent=4, ensure_ascii=False)
        self.config.write_text(_CONFIG.format(feeds=listed), "utf-8")

    def publish(self, day: str) -> None:
        (self.directory / "feeds").mkdir(exist_ok=True)
        for file in (SAMPLES / day).iterdir():
            shutil.copyfile(file, self.directory / "feeds" / file.name)

    @contextmanager
    def runtime(self) -> Iterator[Runtime]:
        with Runtime(load_config(self.config)) as runtime:
            yield runtime

    def run_once(self, progress: Progress, *, poll: bool = True) -> Tally:
        tally = Tally(progress=progress)
        with self.runtime() as runtime, locks.sole_runner(runtime.config.data_dir):
            cycle.begin(runtime)
            cycle.cycle(runtime, runtime.config.sources if poll else (), tally, eager=True)
        return tally

    def messages(self, folder: str) -> list[Message]:
        parser = BytesHeaderParser(policy=policy.default)
        paths = (self.maildir / f".News.{folder}").glob("new/*")
        found = [Message(path, parser.parsebytes(path.read_bytes())["Subject"]) for path in paths]
        return sorted(found, key=lambda message: message.subject)

    def move(self, message: Message, folder: str) -> None:
        message.path.rename(self.maildir / f".News.{folder}" / "new" / message.path.name)
