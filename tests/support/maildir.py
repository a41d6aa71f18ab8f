"""A user who works on a Maildir as `tests.support.imap.User` does on IMAP."""

import itertools
import os
import time

_serial = itertools.count()


class MaildirUser:
    address = "me@example.org"
    _LETTERS = (("\\Flagged", "F"), ("\\Seen", "S"), ("\\Deleted", "T"))

    def __init__(self, root):
        self.root = root
        self.create("INBOX")

    def path(self, folder):
        return self.root if folder == "INBOX" else self.root / ("." + folder.replace("/", "."))

    def create(self, folder):
        for part in ("cur", "new", "tmp"):
            (self.path(folder) / part).mkdir(parents=True, exist_ok=True)

    def folders(self, subscribed=False):
        return {"INBOX"} | {path.name[1:].replace(".", "/") for path in self.root.glob(".*")}

    def add(self, folder, *messages, flags=(), date=None):
        self.create(folder)
        letters = "".join(dict(self._LETTERS)[flag] for flag in flags)
        for raw in messages:
            name = f"{int(time.time())}.{next(_serial):06}.host"
            file = self.path(folder) / (f"cur/{name}:2,{letters}" if letters else f"new/{name}")
            draft = self.path(folder) / "tmp" / name
            draft.write_bytes(raw)
            if date:
                os.utime(draft, (date, date))
            draft.rename(file)

    def snapshot(self, folder):
        files = sorted(self.path(folder).glob("[cn]*/*"), key=lambda file: file.name)
        return [(file, file.name.partition(":2,")[2], file.read_bytes()) for file in files]

    def messages(self, folder):
        return {file: raw for file, flags, raw in self.snapshot(folder) if "T" not in flags}

    def find(self, folder, text):
        files = [file for file, raw in self.messages(folder).items() if text.encode() in raw]
        assert files, f"no message in {folder} holds {text!r}"
        return files

    def flag(self, folder, text, flag="\\Flagged"):
        for file in self.find(folder, text):
            name, _, letters = file.name.partition(":2,")
            file.rename(self.path(folder) / f"cur/{name}:2,{letters}{dict(self._LETTERS)[flag]}")

    def copy(self, folder, text, target):
        self.add(target, *(file.read_bytes() for file in self.find(folder, text)))

    def delete(self, folder, text):
        for file in self.find(folder, text):
            file.unlink()

    def move(self, folder, text, target):
        self.create(target)
        for file in self.find(folder, text):
            file.rename(self.path(target) / file.parent.name / file.name)

    def renumber(self, folder):
        """As when mbsync fetches a folder afresh: new names, new times and one more header."""
        for file, raw in self.messages(folder).items():
            file.unlink()
            self.add(folder, b"X-TUID: %d\n" % next(_serial) + raw.replace(b"\r\n", b"\n"))
