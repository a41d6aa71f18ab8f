"""The real pipeline in this process, on local JSON feeds and a Maildir, with a clock to set."""

import json
import mailbox
from datetime import UTC, datetime
from email import message_from_binary_file, policy

import pytest
from click.testing import CliRunner

from newsfilterd.cli import cli
from newsfilterd.config import load_config
from newsfilterd.pipeline import cycle
from newsfilterd.pipeline.tally import Tally
from newsfilterd.runtime import Runtime


class World:
    def __init__(self, home):
        self.home = home
        self.path = home.path
        self.now = datetime.now(UTC).timestamp()
        self.entries = {}

    def configure(self, text="", feeds=("a",), **daemon):
        tables = "".join(f'[sources.{name}]\nurl = "{name}.json"\n' for name in feeds)
        self.home.configure(f"{tables}\n{text}", **daemon)
        for name in feeds:
            self.publish(feed=name)

    def publish(self, *titles, feed="a", age=0, text=None, **fields):
        entries = self.entries.setdefault(feed, [])
        for title in titles:
            id = f"{feed}-{len(entries)}"
            entry = {"id": id, "url": f"https://{feed}.example/{id}", "title": title}
            if age is not None:
                entry["date_published"] = datetime.fromtimestamp(self.now - age, UTC).isoformat()
            entries.insert(0, entry | {"content_text": text or title} | fields)
        document = {"version": "https://jsonfeed.org/version/1.1", "title": feed, "items": entries}
        (self.path / f"{feed}.json").write_text(json.dumps(document))

    def cycle(self, hours_later=0):
        self.now += hours_later * 3600 + 1
        tally = Tally()
        with Runtime(load_config(self.home.config), now=lambda: self.now) as runtime:
            cycle.begin(runtime)
            cycle.cycle(runtime, runtime.config.sources, tally, eager=True)
        assert not tally.failed
        return tally

    def run(self, *arguments, status=0):
        arguments = ["--config", str(self.home.config), *map(str, arguments)]
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def listed(self, *arguments):
        return json.loads(self.run("list", "--json", "--limit", "0", *arguments).stdout)

    def titles(self, *arguments):
        return [record["title"] for record in self.listed(*arguments)]

    def record(self, title, *arguments):
        [record] = [record for record in self.listed(*arguments) if record["title"] == title]
        return record

    def vote(self, kind, *titles):
        ids = {record["id"] for record in self.listed() if record["title"] in titles}
        self.run(kind, *ids)

    def mail(self, folder="news"):
        path = self.home.data / "Maildir" / f".News.{folder}"
        read = lambda file: message_from_binary_file(file, policy=policy.default)  # noqa: E731
        return list(mailbox.Maildir(path, read, create=False)) if path.exists() else []

    def move(self, title, source, target):
        id, root = self.listed("--search", f'"{title}"')[0]["id"], self.home.data / "Maildir"
        [path] = [p for p in root.glob(f".News.{source}/*/*") if id.encode() in p.read_bytes()]
        path.rename(root / f".News.{target}" / "new" / path.name)


@pytest.fixture
def world(home):
    return World(home)
