"""Input past each limit, all at once, with memory capped."""

import gzip
import itertools
import json
import mailbox
import os
import resource
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from newsfilterd.api import messages
from tests.service.rig import Feed, subjects
from tests.support.web import Reply

CAP = 500_000_000
MB = 1 << 20
LEARNER = '[profiles.news]\nabout = "kernels"\nalways = ["story"]\n'
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's accounting")


def capped_cycle(home):
    """Return the errors by source, and the log."""
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (CAP, CAP))
    result = home.run("run", "--once", status=None, preexec_fn=cap)
    status, log = result.returncode, result.stderr
    assert status in (0, 1) and "out of memory" not in log, log
    sources = json.loads(home.run("status", "--json", status=status).stdout)["sources"]
    return {source["name"]: source["error"] for source in sources if source["error"]}, log


def peak_of_cycle(home):
    """Without a cap there are more threads, so the real memory is measured without one."""
    # By way of a small parent: a child starts with the peak of the process that it came from.
    report = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"
    )
    command = [sys.executable, "-c", report, *home.command("run", "--once")]
    peak = int(subprocess.run(command, capture_output=True).stdout)
    print(f"peak: {peak / 1e6:.0f} MB")
    return peak


def rss(content):
    return f'<rss version="2.0"><channel><title>t</title>{content}</channel></rss>'


def drip(web):
    while not web.stopped.wait(0.2):
        yield b" "


def test_feeds_past_each_limit_are_refused_and_the_others_delivered(home, web, make_web):
    bomb = gzip.compress(b" " * 200 * MB, 1)
    endless = itertools.repeat(b" " * MB)
    headers = itertools.chain([b"HTTP/1.1 200 OK\r\n"], itertools.repeat(b"A: b\r\n" * 1000))
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    refused = {
        "announced": ("32 MB", lambda _: Reply(endless, headers={"Content-Length": str(200 * MB)})),
        "endless": ("32 MB", lambda _: Reply(endless)),
        "bomb": ("32 MB", lambda _: Reply(bomb, headers={"Content-Encoding": "gzip"})),
        "entries": (
            "25,000 entries",
            lambda _: Reply(rss("<item><title>x</title></item>" * 30_000)),
        ),
        "markup": ("1,000,000 tags", lambda _: Reply(rss("<a/>" * 7_000_000))),
        "nested": ("nested", lambda _: Reply(rss("<a>" * 100_000 + "</a>" * 100_000))),
        "json": ("nested", lambda _: Reply('{"items":' + "[" * 500_000 + "]" * 500_000 + "}")),
        "loop": ("redirects", lambda _: Reply(status=302, headers={"Location": "/loop"})),
        "drip": ("timed out", lambda _: Reply(drip(web))),
        "headers": ("headers", lambda _: Reply(headers, status=None)),
    }
    tamed = {
        "laughs": f'<!DOCTYPE rss [<!ENTITY e0 "ha">{laughs}]>'
        + rss("<item><title>&e10;</title></item>"),
        "deep-html": rss(f"<item><description>{'&lt;b>&lt;div>' * 300_000}</description></item>"),
        "long-text": rss(f"<item><description>{'lengthy ' * 3_500_000}</description></item>"),
        # One emoji makes Python take four bytes for each character.
        "wide-text": '{"title":"t","items":[{"content_html":"😀' + "wide " * 6_000_000 + '"}]}',
    }
    urls = {name: web.handle(f"/{name}", answer) for name, (_, answer) in refused.items()}
    urls |= {name: web.serve(f"/{name}", body) for name, body in tamed.items()}
    other = make_web()
    good = [Feed(other, f"good{n}") for n in range(200)]
    config = "".join(f'[sources.{name}]\nurl = "{url}"\n' for name, url in urls.items())
    config = config.replace('/drip"\n', '/drip"\ntimeout = "2s"\n')
    home.configure(config + "".join(feed.toml() for feed in good) + LEARNER + "explore = 0")
    titles = [feed.publish()[0] for feed in good]

    errors, _ = capped_cycle(home)
    assert errors.keys() == refused.keys()
    assert {n: e for n, e in errors.items() if refused[n][0] not in e} == {}
    assert subjects(home) == sorted(titles)
    home.configure(home.config.read_text().partition("[daemon]")[0], data_dir="fresh")
    assert peak_of_cycle(home) < CAP


def test_many_feeds_just_within_the_size_limit_do_not_add_up(home, feed, make_web):
    body = rss("<item><title>big</title></item>" + f"<!--{' ' * MB}-->" * 30).encode()
    packed = {"body": gzip.compress(body, 1), "headers": {"Content-Encoding": "gzip"}}
    hosts = [make_web(f"127.0.0.{n}") for n in range(2, 6)]
    urls = [host.serve(f"/{n}", **packed) for host in hosts for n in range(5)]
    feed.publish()
    home.configure(f"feeds = {urls}\n{feed.toml()}{LEARNER}explore = 0")
    errors, _ = capped_cycle(home)
    assert (errors, subjects(home)) == ({}, feed.titles)


@pytest.mark.parametrize(("hard", "at_once"), [(4096, 60), (128, 10)])
def test_a_low_limit_on_open_files_fails_no_poll(home, make_web, hard, at_once):
    arrived, enough = itertools.count(1), threading.Event()

    def answer(request):
        if next(arrived) >= at_once:
            enough.set()
        status = 200 if enough.wait(20) else 500
        time.sleep(0.1)
        return Reply(rss(""), status)

    hosts = [make_web(f"127.0.0.{n}") for n in range(2, 12)]
    home.configure(f"feeds = {[host.handle(f'/{n}', answer) for host in hosts for n in range(6)]}")
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (64, hard))
    assert "60 sources polled" in home.run("run", "--once", preexec_fn=limit).stderr


def test_mail_past_each_limit_is_passed_over_and_the_rest_delivered(home):
    def mail(subject, rest):
        return f"From: a@example.org\nMessage-ID: <{subject}@a>\nSubject: {subject}\n{rest}"

    multipart = "Content-Type: multipart/mixed; boundary=b{0}\n\n--b{0}\n"
    inbox = mailbox.Maildir(home.path / "inbox")
    huge = inbox.add(mail("huge", "\n"))
    os.truncate(home.path / "inbox/new" / huge, 10 * messages.MAX_MESSAGE_BYTES)
    inbox.add(mail("headers", "X-Long: header\n" * 1_000_000 + "\nHi"))
    inbox.add(mail("parts", multipart.format(0) + "\nHi\n--b0\n" * 500_000))
    inbox.add(mail("nested", "".join(map(multipart.format, range(50_000)))))
    inbox.add(mail("large", "\nA story\n" + ("long " * 15 + "\n") * 700_000))
    inbox.add(mail("plain", "\nA story\n"))
    source = '[sources.inbox]\ntype = "maildir"\npath = "inbox"\n'
    home.configure(f'{source}{LEARNER}sources = ["inbox"]\nexplore = 0')
    errors, log = capped_cycle(home)
    assert (errors, subjects(home)) == ({}, ["large", "plain"])
    assert log.count("warning: source inbox") == 4, log


def test_a_stream_of_items_that_all_say_the_same_is_decided(home, feed):
    feed.publish(30)
    home.configure(f"{feed.toml()}{LEARNER}")
    home.cycle()
    assert subjects(home) == sorted(feed.titles)
