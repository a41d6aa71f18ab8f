"""Logging in, and living with connections that fail."""

import re
import socketserver
import threading
import time

import pytest
import trustme

from newsfilterd.api import Refused, Retry, Secret, Server, Unavailable
from newsfilterd_plugins.mail import imap_session
from newsfilterd_plugins.mail.imap import _appended_refs
from newsfilterd_plugins.mail.mailbox import INBOX, Outgoing, Ref
from tests.mail.helpers import mail, subjects
from tests.support import ports
from tests.support.imap_servers import HOST, MAX_APPEND, TOKEN


def outgoing(*titles):
    return [Outgoing(mail(title), time.time()) for title in titles]


def test_starttls_logs_in(imap, connect):
    mailbox = connect(imap, imap=Server(HOST, imap.server.port, implicit_tls=False))
    assert INBOX in mailbox.folders()


def test_xoauth2_logs_in_with_a_token_from_a_command(dovecot, connect, relay):
    traffic = relay(dovecot)
    token = Secret(f"echo {TOKEN}", "command")
    assert INBOX in connect(dovecot, password=None, token=token).folders()
    assert b"AUTHENTICATE XOAUTH2" in traffic.sent
    with pytest.raises(Unavailable, match="token_command prints a fresh"):
        connect(dovecot, password=None, token=Secret("stale")).folders()


def test_an_untrusted_certificate_is_refused(imap, connect, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    for ca_file in (None, tmp_path / "other.pem"):
        with pytest.raises(Unavailable, match=r"not trusted.*accounts\.home\.ca_file"):
            connect(imap, ca_file=ca_file).folders()
    with pytest.raises(Unavailable, match=r"ca_file: cannot use.*missing\.pem"):
        connect(imap, ca_file=tmp_path / "missing.pem").folders()


def test_a_certificate_for_another_host_is_refused(imap, connect):
    server = Server("localhost", imap.port, implicit_tls=imap.implicit_tls)
    with pytest.raises(Unavailable, match="mismatch"):
        connect(imap, imap=server).folders()


def test_the_server_s_own_certificate_serves_as_ca_file(imap, connect):
    assert INBOX in connect(imap, ca_file=imap.server.directory / "cert.pem").folders()


def test_a_wrong_port_is_explained(imap, connect):
    with pytest.raises(Unavailable, match="imap:// uses STARTTLS"):
        connect(imap, imap=Server(HOST, imap.server.port, implicit_tls=True)).folders()
    with ports.reserve(HOST) as unused, pytest.raises(Unavailable, match="refused; check the port"):
        connect(imap, imap=Server(*unused.getsockname(), implicit_tls=True)).folders()


def test_no_password_is_sent_without_starttls(connect, imap):
    heard = []

    class Plain(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"* OK ready\r\n")
            for line in self.rfile:
                heard.append(line.split()[1])
                self.wfile.write(b"* CAPABILITY IMAP4rev1\r\n%b OK done\r\n" % line.split()[0])

    with socketserver.TCPServer((HOST, 0), Plain) as server:
        thread = threading.Thread(target=server.handle_request)
        thread.start()
        with pytest.raises(Unavailable, match="no STARTTLS"):
            connect(imap, imap=Server(*server.server_address, implicit_tls=False)).folders()
        thread.join()
    assert set(heard) == {b"CAPABILITY"}


def test_a_refused_password_points_to_token_command_and_is_not_hammered(
    dovecot, connect, relay, tmp_path
):
    traffic = relay(dovecot)
    clock = [1000.0]
    file = tmp_path / "password"
    file.write_text("not-the-password")
    mailbox = connect(dovecot, now=lambda: clock[0], password=Secret(str(file), "file"))
    for _ in range(60):
        with pytest.raises(Unavailable, match=r"refused.*token_command") as refusal:
            mailbox.scan(INBOX)
        clock[0] += 60
    assert traffic.connections == 4
    assert "not-the-password" not in str(refusal.value)

    file.write_text(dovecot.password)
    clock[0] += 3600
    assert mailbox.scan(INBOX).starred == {}


def test_a_connection_lost_during_login_is_no_refusal(dovecot, connect, relay):
    relay(dovecot).cut(rb"AUTHENTICATE", answered=False)
    clock = [1000.0]
    mailbox = connect(dovecot, now=lambda: clock[0])
    with pytest.raises(Unavailable, match="connection failed"):
        mailbox.folders()
    clock[0] += 10
    assert INBOX in mailbox.folders()


def test_a_connection_that_dies_silently_is_replaced(dovecot, connect, relay, monkeypatch):
    monkeypatch.setattr(imap_session, "READ_TIMEOUT", 5.0)
    traffic = relay(dovecot)
    mailbox = connect(dovecot)
    stamp = mailbox.scan(INBOX).stamp
    traffic.go_silent()
    monkeypatch.setattr(imap_session, "READ_TIMEOUT", 60.0)  # the new connection may take its time
    dovecot.add("INBOX", mail("one"))
    assert len(mailbox.scan(INBOX, stamp).starred) == 1
    assert traffic.connections == 2


def test_an_append_after_the_server_hung_up_arrives_once(dovecot, connect, relay):
    traffic = relay(dovecot)
    mailbox = connect(dovecot)
    mailbox.folders()
    dovecot.kick()
    assert mailbox.append(INBOX, outgoing("one")) == list(mailbox.scan(INBOX).starred)
    assert (subjects(dovecot, "INBOX"), traffic.connections) == (["one"], 2)


def test_an_append_whose_answer_is_lost_is_not_repeated(dovecot, connect, relay):
    relay(dovecot).cut(rb"APPEND")
    with pytest.raises(Unavailable):
        connect(dovecot).append(INBOX, outgoing("one", "two"))
    assert subjects(dovecot, "INBOX") == ["one", "two"]


def test_many_messages_go_in_one_command_with_crlf_throughout(dovecot, connect, relay):
    traffic = relay(dovecot)
    odd = Outgoing(b"Subject: odd\n\nbare\rreturn and \0\n", time.time())
    assert len(set(connect(dovecot).append(INBOX, [odd, *outgoing(*"abc")]))) == 4
    assert traffic.sent.count(b" APPEND ") == 1
    assert not re.search(rb"\r(?!\n)|(?<!\r)\n|\0", traffic.sent)


@pytest.mark.parametrize(
    ("answer", "refs"),
    [
        ("[APPENDUID 7 5:4,9] done", ["7:4", "7:5", "7:9"]),
        ("[APPENDUID 7 1:4000000000] done", ["", "", ""]),
        ("done", ["", "", ""]),
    ],
)
def test_only_a_fitting_answer_to_append_gives_refs(answer, refs):
    assert _appended_refs(answer, 3) == refs


def test_an_append_to_a_missing_folder_is_kept_for_a_retry(any_imap, connect):
    outcomes = connect(any_imap).append(("Nowhere",), outgoing("one", "two"))
    assert [type(outcome) for outcome in outcomes] == [Retry, Retry]


@pytest.mark.parametrize(
    "words", [b"[OVERQUOTA] Mailbox too large", b"Over quota: maximum mailbox size reached"]
)
def test_a_full_mailbox_keeps_the_mail_for_a_retry(dovecot, connect, relay, words):
    relay(dovecot).rewrite_answer = lambda data: data.replace(b"[TRYCREATE]", words)
    [outcome] = connect(dovecot).append(("Nowhere",), outgoing("one"))
    assert isinstance(outcome, Retry)
    assert words.decode() in outcome.problem
    assert "secs" not in outcome.problem


def test_a_message_that_is_too_large_holds_up_no_other(any_imap, connect):
    if not any_imap.on_dovecot:
        pytest.skip("needs Dovecot's size limit")
    large = Outgoing(mail("large", ("x" * 70 + "\n") * (MAX_APPEND // 70)), time.time())
    outcomes = connect(any_imap).append(INBOX, [*outgoing("one"), large, *outgoing("two")])
    assert [type(outcome) for outcome in outcomes] == [Ref, Refused, Ref]
    assert subjects(any_imap, "INBOX") == ["one", "two"]


def test_a_message_that_the_server_will_not_give_hides_no_other(dovecot, connect, relay):
    traffic = relay(dovecot)
    dovecot.add("INBOX", mail("one"), mail("two"), mail("three"))
    traffic.rewrite = lambda data: re.sub(rb"(FETCH [\d,]*2[\d,]* \()BODY", rb"\1BROKEN", data)
    mailbox = connect(dovecot)
    fetched = mailbox.fetch(INBOX, list(mailbox.scan(INBOX).starred))
    assert [raw for _, raw in fetched] == [mail("one"), mail("three")]


def test_a_message_that_makes_the_server_hang_up_hides_no_other(dovecot, connect):
    dovecot.add("INBOX", mail("one"), mail("damaged"), mail("three"))
    files = (dovecot.server.directory / "mail" / dovecot.name).glob("Maildir/[cn]*/*")
    next(file for file in files if b"damaged" in file.read_bytes()).chmod(0)
    mailbox = connect(dovecot)
    fetched = mailbox.fetch(INBOX, list(mailbox.scan(INBOX).starred))
    assert [raw for _, raw in fetched] == [mail("one"), mail("three")]


def test_the_server_s_own_spelling_of_a_folder_works_too(imap_user, connect):
    mailbox = connect(imap_user("prefix"))
    assert mailbox.locate("INBOX.Lists.lkml") == mailbox.locate("Lists/lkml") == ("Lists", "lkml")
