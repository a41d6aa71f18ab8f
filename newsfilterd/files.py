"""Reads the user's own files: the config, and examples of what they like."""

import hashlib
import unicodedata
from pathlib import Path

from newsfilterd.api import ConfigError, Item, NewsfilterdError

SUFFIXES = (".txt", ".md", ".html", ".htm", ".eml")


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8; save it in that encoding") from None


def read_item(path: Path) -> Item:
    """Read an example. A file of no known suffix is taken for mail, as in a Maildir."""
    from newsfilterd.api import markup, messages

    suffix = path.suffix.lower()
    if suffix == ".eml" or suffix not in SUFFIXES:
        try:
            mail = messages.read_message(path.read_bytes())
        except (OSError, NewsfilterdError) as error:
            raise ConfigError(f"cannot read {path} as a mail: {error}") from None
        mail.text = mail.text or markup.html_to_text(mail.html)
        return mail
    text = unicodedata.normalize("NFC", read_text(path))
    if suffix in (".html", ".htm"):
        text = markup.html_to_text(text)
    title, _, body = text.strip().partition("\n")
    if len(title) > 200:
        title, body = path.stem, text
    digest = hashlib.sha256(" ".join(text.split()).encode()).hexdigest()
    return Item(
        keys=(digest,), title=title.lstrip("#").strip(), text=body.strip(), publisher=path.name
    )
