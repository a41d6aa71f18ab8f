"""The servers of well-known mail providers."""

from dataclasses import dataclass

_APP_PASSWORD = "It takes an app password, not your usual one"
_ENABLE_IMAP = "Turn on IMAP in its settings first."
_OAUTH = "It takes no password, only a token from an OAuth helper such as oama or mutt_oauth2.py."


@dataclass(frozen=True)
class Provider:
    name: str
    domains: str
    imap: str
    smtp: str
    advice: str = ""
    needs_token: bool = False
    needs_ca_file: bool = False
    folder: str = "News"


PROVIDERS = (
    Provider(
        "Gmail",
        "gmail.com googlemail.com",
        "imaps://imap.gmail.com",
        "smtps://smtp.gmail.com",
        f"{_APP_PASSWORD}: make one at https://myaccount.google.com/apppasswords",
    ),
    Provider(
        "Fastmail",
        "fastmail.com fastmail.fm",
        "imaps://imap.fastmail.com",
        "smtps://smtp.fastmail.com",
        f"{_APP_PASSWORD}, with access to IMAP and SMTP.",
    ),
    Provider(
        "iCloud",
        "icloud.com me.com mac.com",
        "imaps://imap.mail.me.com",
        "smtp://smtp.mail.me.com",
        f"{_APP_PASSWORD}: make one at https://account.apple.com",
    ),
    Provider(
        "Outlook",
        "outlook.com hotmail.com live.com msn.com outlook.de hotmail.co.uk hotmail.fr",
        "imaps://outlook.office365.com",
        "smtp://smtp-mail.outlook.com",
        _OAUTH,
        needs_token=True,
    ),
    Provider(
        "Microsoft365",
        "",
        "imaps://outlook.office365.com",
        "smtp://smtp.office365.com",
        _OAUTH,
        needs_token=True,
    ),
    Provider(
        "Proton",
        "proton.me protonmail.com protonmail.ch pm.me",
        "imap://127.0.0.1:1143",
        "smtp://127.0.0.1:1025",
        "Start Proton Mail Bridge, export its TLS certificate, and use the password that it shows.",
        needs_ca_file=True,
        folder="Folders/News",
    ),
    Provider(
        "Yahoo",
        "yahoo.com ymail.com yahoo.co.uk yahoo.de yahoo.fr",
        "imaps://imap.mail.yahoo.com",
        "smtps://smtp.mail.yahoo.com",
        f"{_APP_PASSWORD}.",
    ),
    Provider(
        "GMX",
        "gmx.net gmx.de gmx.at gmx.ch",
        "imaps://imap.gmx.net",
        "smtps://mail.gmx.net",
        _ENABLE_IMAP,
    ),
    Provider("WEB.DE", "web.de", "imaps://imap.web.de", "smtp://smtp.web.de", _ENABLE_IMAP),
    Provider("mailbox.org", "mailbox.org", "imaps://imap.mailbox.org", "smtps://smtp.mailbox.org"),
    Provider("Posteo", "posteo.de posteo.net posteo.org", "imaps://posteo.de", "smtps://posteo.de"),
)


def find_provider(word: str) -> Provider | None:
    """Take a provider's name, or a domain of its addresses."""
    word = word.lower().replace(" ", "")
    return next((p for p in PROVIDERS if word in (p.name.lower(), *p.domains.split())), None)
