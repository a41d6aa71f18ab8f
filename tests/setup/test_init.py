import os
import pty
import re
import subprocess
import tomllib

import click
import pytest
from click.testing import CliRunner

from newsfilterd.config import parse_config
from newsfilterd.setup import questions, starter
from newsfilterd.setup.providers import PROVIDERS
from tests.support.imap_servers import HOST

RSS = '<rss version="2.0"><channel><item><title>One</title></item></channel></rss>'


@pytest.fixture(autouse=True)
def _own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))


def converse(home, *exchanges):
    """Run `init` on a terminal, answer each question, and return its status and output."""
    ours, theirs = pty.openpty()
    program = subprocess.Popen(
        ["timeout", "--foreground", "120", *home.command("init")],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    os.close(theirs)
    shown, answered = b"", 0
    with open(ours, "r+b", buffering=0) as terminal:
        for question, answer in exchanges:
            while not re.search(f"(?s){re.escape(question)}.*: $".encode(), shown[answered:]):
                try:
                    shown += terminal.read(4096)
                except OSError:
                    pytest.fail(f"never asked {question!r}: {shown.decode()}")
            answered = len(shown)
            terminal.write(f"{answer}\n".encode())
        try:
            while more := terminal.read(4096):
                shown += more
        except OSError:  # the program has closed its side
            pass
    return program.wait(), shown.decode()


def test_without_a_terminal_it_asks_nothing_and_never_overwrites(home):
    result = home.run("init", stdin=subprocess.DEVNULL)
    assert f"newsfilterd --config {home.config} add URL" in result.stdout
    assert home.config.stat().st_mode & 0o777 == 0o600
    home.run("check")
    home.config.write_text("# mine")
    assert "exists already" in home.run("init", status=2).stderr
    assert home.config.read_text() == "# mine"


def test_addresses_lists_and_files_are_taken_unfetched_and_then_deliver(home, web):
    first, second = web.serve("/1", RSS), web.serve("/2", RSS.replace("One", "Two"))
    (home.path / "my.opml").write_text(f'<opml><body><outline xmlUrl="{second}"/></body></opml>')
    (home.path / "local.xml").write_text(RSS.replace("One", "Three"))
    home.run("init", first, "my.opml", "local.xml", first, cwd=home.path)
    assert web.requests == []
    home.cycle()
    assert sorted(d["title"] for d in home.decisions("--accepted")) == ["One", "Three", "Two"]


@pytest.mark.parametrize("argument", ["missing.opml", "https://", "ftp://a.example/"])
def test_a_bad_argument_leaves_no_config(home, argument):
    home.run("init", argument, status=2)
    assert not home.config.exists()


def test_the_settings_to_try_are_valid(home):
    config = parse_config(re.sub(r"(?m)^#(?=\S)", "", starter.text()), home.config)
    assert (list(config.sinks), list(config.sources)) == (["news", "daily"], ["example"])


def test_the_questions_lead_to_a_working_account_after_a_wrong_password(
    home, web, imap, smtp_server
):
    smtp = smtp_server(imap)
    web.serve("/rss", RSS)
    page = web.serve("/", '<html><link rel="alternate" type="application/rss+xml" href="/rss">')
    (home.path / "mail-password").write_text("another's")
    status, shown = converse(
        home,
        ("Address or file", "nonsense"),
        ("Address or file", page),
        ("Another", ""),
        ("read about", 'the "Linux" {kernel}'),
        ("Mail address", "me"),
        ("Mail address", imap.address),
        ("IMAP server", f"imap{'s' * imap.implicit_tls}://{HOST}:{imap.port}"),
        ("SMTP server", f"smtp://{HOST}:{smtp.port}"),
        ("User name", imap.name),
        ("Certificate file", imap.server.ca_file),
        ("Password", "not-the-password"),
        ("Try the login", ""),
        ("Type a new", "password"),
        ("Password", imap.password),
        ("Try the login", ""),
    )
    assert status == 0, shown
    assert imap.password not in shown + home.config.read_text()
    assert (home.path / "mail-password").read_text() == "another's"
    assert (home.path / "mail-password-2").stat().st_mode & 0o777 == 0o600
    written = tomllib.loads(home.config.read_text())
    assert written["profiles"] == {"news": {"about": 'the "Linux" {kernel}'}}
    home.cycle()
    home.run("digest")
    assert len(imap.messages("News/news")) == 1
    assert "One" in smtp.received[0].text


def test_a_password_command_is_tried_before_the_configs_folder_exists(home, imap):
    (home.path / "secret").write_text(imap.password)
    home.config = home.path / ".config" / "newsfilterd" / "config.toml"
    status, shown = converse(
        home,
        ("Address or file", ""),
        ("read about", ""),
        ("Mail address", imap.address),
        ("IMAP server", f"imap{'s' * imap.implicit_tls}://{HOST}:{imap.port}"),
        ("SMTP server", "none"),
        ("User name", imap.name),
        ("Certificate file", imap.server.ca_file),
        ("Password", ""),
        ("Command that prints", f"cat {home.path}/secret"),
        ("Try the login", ""),
    )
    assert status == 0, shown
    home.run("check", "--online")


def test_giving_up_half_way_leaves_nothing(home):
    status, _ = converse(home, ("Address", ""), ("read about", "music"), ("Mail address", "\x04"))
    assert status == 1
    assert list(home.path.iterdir()) == []


def answer(home, *answers):
    """Only asks: no server is contacted."""
    accounts = []
    command = click.command("ask")(lambda: accounts.append(questions.ask_account(home.config)))
    result = CliRunner().invoke(command, input="".join(f"{line}\n" for line in answers))
    assert result.exit_code == 0, result.output
    return tomllib.loads(starter.text(mail=accounts[0]))


def test_a_known_address_needs_only_a_password(home):
    assert answer(home, "Me@GMail.com", "", "pass show mail")["accounts"]["home"] == {
        "address": "Me@GMail.com",
        "password_command": "pass show mail",
        "imap": "imaps://imap.gmail.com",
        "smtp": "smtps://smtp.gmail.com",
    }


@pytest.mark.parametrize("provider", PROVIDERS, ids=lambda provider: provider.name)
def test_a_provider_can_be_named_for_an_own_domain(home, provider):
    certificate = [__file__] * provider.needs_ca_file
    account = answer(home, "me@example.org", provider.name, *certificate, "x")["accounts"]["home"]
    assert (account["imap"], account["smtp"]) == (provider.imap, provider.smtp)
    assert ("token_command" if provider.needs_token else "password_file") in account


def test_a_bare_server_gets_the_scheme_of_its_port_and_the_digest_is_optional(home):
    written = answer(home, "me@example.org", "mail.example.org:143", "none", "", "", "sesame")
    assert written["accounts"]["home"]["imap"] == "imap://mail.example.org:143"
    assert list(written["sinks"]) == ["news"]
