from contextlib import closing

import pytest

from newsfilterd.api import Secret, Server, Unavailable
from newsfilterd_plugins.mail.smtp import Smtp, SmtpRefusal
from tests.support.smtp import HOST, TOKEN

MESSAGE = b"Subject: hello\n\n.\n.a line that starts with a dot\n"


def send(account):
    with closing(Smtp(account)) as client:
        client.send("you@example.org", MESSAGE)


@pytest.mark.parametrize("options", [{}, {"implicit_tls": True}, {"without": ["PLAIN"]}])
def test_a_mail_arrives_unchanged_after_a_login_that_is_not_ascii(smtp_server, options):
    server = smtp_server(**options)
    send(server.account())
    [mail] = server.received
    assert mail.raw == MESSAGE.replace(b"\n", b"\r\n")
    assert (mail.sender, mail.recipients) == ("me@example.org", ("you@example.org",))


def test_a_token_logs_in_and_a_stale_one_is_named(smtp):
    send(smtp.account(password=None, token=Secret(TOKEN)))
    with pytest.raises(SmtpRefusal, match=r"535.*token_command"):
        send(smtp.account(password=None, token=Secret("a-stale-token")))
    assert len(smtp.received) == 1


def test_a_wrong_password_is_tried_once_and_never_quoted(smtp):
    with pytest.raises(SmtpRefusal, match=r"refused the login.*accounts\.home") as caught:
        send(smtp.account(password=Secret("not-the-password")))
    assert smtp.logins == 1
    assert "not-the-password" not in str(caught.value)


def test_no_password_goes_to_a_server_without_tls_or_trust(smtp_server):
    plain, untrusted = smtp_server(tls=False), smtp_server()
    with pytest.raises(Unavailable, match="no STARTTLS"):
        send(plain.account())
    with pytest.raises(Unavailable, match=r"not trusted.*ca_file"):
        send(untrusted.account(ca_file=plain.ca_file))
    assert plain.logins == untrusted.logins == 0


def test_the_wrong_scheme_and_a_closed_port_are_explained(smtp):
    with pytest.raises(Unavailable, match="smtp:// uses STARTTLS"):
        send(smtp.account(smtp=Server(HOST, smtp.port, implicit_tls=True)))
    smtp.stop()
    with pytest.raises(Unavailable, match=r"cannot reach.*refused"):
        send(smtp.account())


@pytest.mark.parametrize("command", ["AUTH", "MAIL", "RCPT", "DATA"])
def test_4xx_is_for_now_and_5xx_for_good(smtp, command):
    smtp.fail(command, "451 Busy")
    with pytest.raises(Unavailable, match="451 Busy"):
        send(smtp.account())
    smtp.fail(command, "554 Never")
    with pytest.raises(SmtpRefusal, match="554 Never") as caught:
        send(smtp.account())
    assert caught.value.for_content == (command == "DATA")
    assert not smtp.received
