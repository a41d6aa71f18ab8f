"""Drive the installed program as a user does."""

import json
import subprocess
import sys
import textwrap

PROGRAM = [sys.executable, "-m", "newsfilterd"]


class Home:
    """A folder with a config file and a data directory."""

    def __init__(self, path, timezone=None):
        self.path = path
        self.timezone = timezone
        self.config = path / "config.toml"
        self.data = path / "data"

    def configure(self, text, **daemon):
        """Write the config: `text`, then a [daemon] table of the keyword arguments."""
        settings = {"data_dir": "data", "backlog": "all", "timezone": self.timezone} | daemon
        lines = [f"{key} = {json.dumps(v)}" for key, v in settings.items() if v is not None]
        self.config.write_text("\n".join([textwrap.dedent(text), "[daemon]", *lines, ""]))

    def command(self, *arguments):
        return [*PROGRAM, "--config", str(self.config), *map(str, arguments)]

    def run(self, *arguments, status=0, **options):
        """Run a command and check its exit status, unless that is None."""
        result = subprocess.run(
            self.command(*arguments), capture_output=True, text=True, timeout=300, **options
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert status in (None, result.returncode), (result.returncode, result.stderr)
        return result

    def cycle(self, status=0):
        return self.run("run", "--once", status=status)

    def decisions(self, *arguments):
        return json.loads(self.run("list", "--json", "--limit", "0", *arguments).stdout)
