"""What `init` asks on a terminal."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from newsfilterd.api import NewsfilterdError, redact
from newsfilterd.api.markup import one_line
from newsfilterd.config import parse_config
from newsfilterd.registry import describe
from newsfilterd.setup import starter
from newsfilterd.setup.providers import PROVIDERS, Provider, find_provider
from newsfilterd.setup.starter import Mail
from newsfilterd.subscriptions.feeds import FeedList, is_web
from newsfilterd.subscriptions.finding import discover
from newsfilterd.subscriptions.reading import read_arguments

_STARTTLS_PORTS = (":143", ":1143", ":25", ":587", ":1025")
_NONE = "none"


def ask_feeds(config: Path) -> FeedList:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives every question line editing)
    _heading("Feeds", "Give a feed, a site, an OPML file, newsboat's urls or rss2email.cfg.")
    wanted = FeedList()
    while answer := _ask("Another (Enter to go on)" if wanted.feeds else "Address or file"):
        # Terminals quote a file that is dropped on them, and addresses get pasted in bulk.
        for part in answer.split() if is_web(answer) else [answer.strip("'\"")]:
            try:
                wanted.extend(_feeds_at(part, config))
            except NewsfilterdError as error:
                _complain(error)
    return wanted


def _feeds_at(answer: str, config: Path) -> FeedList:
    found = read_arguments([answer], config)
    if os.path.exists(os.path.expanduser(answer)) or not found.feeds:
        click.echo(f"  Feeds in it: {len(found.merged())}")
        return found
    try:
        feed = discover(found.feeds[0].url, config)[0]
    except NewsfilterdError as error:
        _complain(error)
        return found if click.confirm("  Keep it all the same?") else FeedList()
    click.echo(f"  Found {feed.title or 'a feed'} at {redact(feed.url)}")
    return FeedList([feed])


def ask_interest() -> str:
    _heading("Interest", 'A few words give the filter a start, as in "Linux kernel, filesystems".')
    return one_line(_ask("What do you want to read about"))


def ask_mail(config: Path) -> Mail | None:
    _heading(
        "Mail",
        "With an account, items arrive in a mail folder, and a digest each morning.\n"
        "Without one, they go to a Maildir on this machine.",
    )
    mail = ask_account(config)
    while mail:
        if not click.confirm("Try the login now?", default=True) or _works(mail, config):
            return mail
        choice = click.prompt(
            "Type a new [password], [edit] the answers, [retry], [keep] them or [drop] the account",
            show_choices=False,
            type=click.Choice(["password", "edit", "retry", "keep", "drop"], case_sensitive=False),
            default="edit",
        )
        if choice in ("keep", "drop"):
            return mail if choice == "keep" else None
        if choice == "password":
            _ask_secret(mail, config)
        elif choice == "edit":
            mail = ask_account(config, mail)
    return None


def ask_account(config: Path, earlier: Mail | None = None) -> Mail | None:
    """Return a valid account, without contacting it. `earlier` answers are the defaults."""
    address = _ask("Mail address", earlier.address if earlier else "", _mail_address)
    if not address:
        return None
    domain = address.rpartition("@")[2]
    if earlier and earlier.address.endswith(f"@{domain}"):
        username = address if earlier.username == earlier.address else earlier.username
        mail = replace(earlier, address=address, username=username)
        _ask_servers(mail)
    else:
        mail = Mail(address, username=address)
        if provider := find_provider(domain):
            _fill_in(mail, provider)
        else:
            click.echo(f"For a server, these names will do: {', '.join(p.name for p in PROVIDERS)}")
            _ask_servers(mail)
    _ask_secret(mail, config)
    try:
        parse_config(starter.text(mail=mail), config)
    except NewsfilterdError as error:
        _complain(error)
        return ask_account(config, mail)
    return mail


def _fill_in(mail: Mail, provider: Provider) -> None:
    mail.imap, mail.smtp, mail.folder = provider.imap, provider.smtp, provider.folder
    click.echo(f"  {provider.name}: {provider.imap} and {provider.smtp}")
    if provider.advice:
        click.echo(f"  {provider.advice}")
    if provider.needs_token:
        mail.secret_key = "token_command"
    if provider.needs_ca_file:
        mail.ca_file = _ask("Certificate file", mail.ca_file, _file)


def _ask_servers(mail: Mail) -> None:
    while not (server := _ask("IMAP server, as HOST or HOST:PORT", mail.imap)):
        pass
    if provider := find_provider(server):
        _fill_in(mail, provider)
        return
    mail.imap = _server_url("imap", server)
    host = re.sub(r"^.*://|:\d+/?$", "", mail.imap)
    guess = mail.smtp or re.sub(r"^imap\.", "smtp.", host)
    mail.smtp = _server_url("smtp", _ask(f'SMTP server, or "{_NONE}" for no digest', guess))
    mail.username = _ask("User name", mail.username)
    mail.ca_file = _ask("Certificate file, if the server's is self-signed", mail.ca_file, _file)


def _ask_secret(mail: Mail, config: Path) -> None:
    if mail.secret_key == "token_command":
        mail.secret = click.prompt("Command that prints the token", mail.secret or None)
        return
    name = starter.password_file(config)
    is_kept = f" (Enter keeps {'it' if mail.password else 'the command'})" * bool(mail.secret)
    if not mail.secret:
        click.echo(f"The password goes to {config.parent / name}, which only you can read.")
        click.echo('To give a command instead, such as "pass show mail", press Enter.')
    if password := click.prompt(f"Password{is_kept}", "", hide_input=True, show_default=False):
        mail.secret_key, mail.secret, mail.password = "password_file", name, password
    elif not mail.password:
        mail.secret = click.prompt("Command that prints the password", mail.secret or None)


def _works(mail: Mail, config: Path) -> bool:
    from newsfilterd.runtime import Runtime

    if mail.password:  # it is not on disk yet
        mail = replace(mail, secret_key="password", secret=mail.password)
    # A password command runs in the config's folder, which a new user does not have yet.
    folder = next(folder for folder in config.absolute().parents if folder.is_dir())
    with Runtime(parse_config(starter.text(mail=mail), folder / config.name)) as runtime:
        # One failure ends it, since providers lock an account after a few wrong passwords.
        for link, server in zip(
            runtime.links["sink"].values(), (mail.imap, mail.smtp), strict=False
        ):
            try:
                link.plugin.check()
            except Exception as error:
                _complain(error)
                return False
            click.echo(f"  {click.style('ok', fg='green')}  {server}")
    return True


def _server_url(protocol: str, answer: str) -> str:
    if not answer or "://" in answer:
        return answer
    return f"{protocol}{'' if answer.endswith(_STARTTLS_PORTS) else 's'}://{answer}"


def _mail_address(answer: str) -> str:
    if not re.fullmatch(r"[^\s<>,@]+@[^\s<>,@]+", answer):
        raise click.BadParameter("write it like me@example.org")
    return answer


def _file(answer: str) -> str:
    path = os.path.abspath(os.path.expanduser(answer.strip("'\"")))
    if not os.path.isfile(path):
        raise click.BadParameter(f'there is no file {path}; name one, or "{_NONE}"')
    return path


def _ask(question: str, default: str = "", check: Callable[[str], str] = str) -> str:
    """The answer "none" clears a default."""

    def convert(answer: str) -> str:
        answer = answer.strip().encode(errors="replace").decode()
        return "" if answer.lower() in ("", _NONE) else check(answer)

    answer: str = click.prompt(question, default, show_default=bool(default), value_proc=convert)
    return answer


def _heading(title: str, explanation: str) -> None:
    click.echo(f"\n{click.style(title, bold=True)}\n{explanation}")


def _complain(error: Exception) -> None:
    click.secho(f"  {describe(error)}", fg="red")
