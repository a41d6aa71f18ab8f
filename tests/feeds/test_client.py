import gzip
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from newsfilterd.api import Postponed, Request, Unavailable
from newsfilterd.net import Client
from newsfilterd.net.addresses import is_public
from newsfilterd.net.hosts import LONGEST_PAUSE, PER_HOST, USUAL_PAUSE
from newsfilterd.net.transfer import MAX_BODY
from tests.service.rig import wait_for
from tests.support.web import Reply

PUBLIC = "127.0.0.2"  # as far as `guarded` knows


@pytest.fixture
def guarded():
    names = {"public.test": [PUBLIC], "inside.test": [PUBLIC, "127.0.0.1"]}
    return Client(is_public=PUBLIC.__eq__, resolve=lambda name, _: names.get(name, []))


def get(client, url, **fields):
    return client.send(Request(url=url, **fields))


def hang(web):
    return lambda _: web.stopped.wait() and Reply(status=None)


def outcomes(client, urls, **fields):
    with ThreadPoolExecutor(len(urls)) as pool:
        futures = [pool.submit(get, client, url, **fields) for url in urls]
    return [future.exception() or future.result() for future in futures]


def test_bodies_are_decompressed_and_requests_are_honest(client, web):
    url = web.serve("/%C3%BC%20x", gzip.compress(b"words"), headers={"Content-Encoding": "gzip"})
    assert get(client, url.replace("%C3%BC%20", "ü ")).body == b"words"
    assert "gzip" in web.requests[0].headers["Accept-Encoding"]
    assert web.requests[0].headers["User-Agent"].startswith("newsfilterd/")


@pytest.mark.parametrize("encoding", ["", "gzip", "gzip, gzip"])
def test_size_is_capped_after_decompression(client, web, encoding):
    body = bytes(MAX_BODY + 1)
    for _ in range(encoding.count("gzip")):
        body = gzip.compress(body, 1)
    url = web.serve("/", [body], headers={"Content-Encoding": encoding} if encoding else {})
    with pytest.raises(Unavailable, match="32 MB"):
        get(client, url)


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_drip_ends_at_the_deadline(client, web, start):
    def drip():
        yield start
        while not web.stopped.wait(0.02):
            yield b"x"

    with pytest.raises(Unavailable, match="timed out"):
        get(client, web.handle("/", lambda _: Reply(drip(), None)), timeout=0.3)


def test_the_deadline_covers_redirects(client, web):
    url = web.handle("/", lambda _: time.sleep(0.2) or Reply("", 302, {"Location": "/"}))
    with pytest.raises(Unavailable, match="timed out"):
        get(client, url, timeout=0.5)


def test_closing_calls_off_a_request(client, web):
    threading.Timer(0.1, client.close).start()
    with pytest.raises(Unavailable, match="called off"):
        get(client, web.handle("/", hang(web)))


@pytest.mark.parametrize(("statuses", "moved"), [((301, 308), True), ((301, 302), False)])
def test_only_permanent_redirects_are_a_move(client, web, statuses, moved):
    web.redirect("/b", "c", statuses[1])
    end = web.serve("/c", "here")
    response = get(client, web.redirect("/a", "/b", statuses[0]))
    assert (response.body, response.url, response.moved) == (b"here", end, moved)


def test_a_redirect_loop_ends(client, web):
    with pytest.raises(Unavailable, match="more than 10"):
        get(client, web.redirect("/", "/"))


def test_a_post_follows_no_redirect(client, web):
    assert get(client, web.redirect("/", "/b", 307), body=b"\0data").status == 307
    assert [(r.method, r.body) for r in web.requests] == [("POST", b"\0data")]


def test_no_redirect_leads_to_a_file(client, web, tmp_path):
    (tmp_path / "diary").write_text("private")
    with pytest.raises(Unavailable, match="no http"):
        get(client, web.redirect("/", (tmp_path / "diary").as_uri()))


@pytest.mark.parametrize("in_url", [False, True])
def test_credentials_stay_with_their_origin(client, web, make_web, in_url):
    other = make_web()
    web.redirect("/b", other.redirect("/c", web.serve("/d")))
    url, login = web.redirect("/a", "/b"), ("me", "pw")
    if in_url:
        url, login = url.replace("//", "//me:pw@"), None
    response = get(client, url, login=login, private_headers={"X-Key": "k"})
    seen = [(r.headers["Authorization"], r.headers["X-Key"]) for r in web.requests + other.requests]
    assert seen == [("Basic bWU6cHc=", "k")] * 2 + [(None, None)] * 2
    assert "pw" not in response.url


def test_a_header_cannot_smuggle_another(client, web):
    with pytest.raises(Unavailable, match="line break"):
        get(client, web.serve("/"), headers={"A": "b\r\nC: d"})


def test_errors_name_the_host_and_no_more(client, web):
    web.stop()
    with pytest.raises(Unavailable, match=f"127.0.0.1:{web.port}") as caught:
        get(client, web.url("/hooks/secret"))
    assert "secret" not in str(caught.value)


def test_public_never_leads_to_private(guarded, web, make_web):
    public = make_web(PUBLIC)
    for host in ("127.0.0.1", "localhost", "0x7f.1"):
        with pytest.raises(Unavailable, match="private address"):
            get(guarded, public.redirect("/", f"http://{host}:{web.port}/"))
    with pytest.raises(Unavailable, match="private address"):
        get(guarded, web.url(), public_only=True)
    assert web.requests == []
    assert get(guarded, web.redirect("/", public.serve("/b", "ok"))).body == b"ok"
    assert get(guarded, public.url("/b"), public_only=True).body == b"ok"


@pytest.mark.parametrize("host", ["inside.test", "printer", "nas.local"])
def test_a_proxy_is_no_way_round_the_guard(guarded, web, host):
    web.redirect("http://public.test/", f"http://{host}/")
    with pytest.raises(Unavailable, match="private address"):
        get(guarded, "http://public.test/", proxy=web.url())
    assert [request.path for request in web.requests] == ["http://public.test/"]


def test_what_counts_as_public():
    private = "10.0.0.1 100.64.0.1 224.0.0.1 0.0.0.0 ::1 fe80::1 fd00::1 ::ffff:100.64.0.1"
    wrapped = "64:ff9b::7f00:1 2002:a00:1:: ::10.0.0.1"
    assert [a for a in f"{private} {wrapped}".split() if is_public(a)] == []
    assert all(map(is_public, ["93.184.216.34", "2a00:1450::1", "64:ff9b::5db8:d822"]))


def test_the_environment_names_proxies(web, make_web, monkeypatch):
    proxy, direct = make_web(), make_web("127.0.0.3")
    proxy.serve(web.url(), "by proxy")
    monkeypatch.setenv("http_proxy", proxy.url())
    monkeypatch.setenv("no_proxy", "127.0.0.3")
    assert get(Client(), web.url()).body == b"by proxy"
    assert get(Client(), direct.serve("/", "direct")).body == b"direct"


def test_certificates_are_checked(client, make_web, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    url = make_web(tls=tls).serve("/", "ok")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    with pytest.raises(Unavailable, match="certificate"):
        get(client, url)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert get(client, url).body == b"ok"
    with pytest.raises(Unavailable, match="certificate"):
        get(client, make_web("127.0.0.3", tls=tls).url())


@pytest.mark.parametrize(
    ("status", "headers", "pause"),
    [
        (429, {"Retry-After": "120"}, 120),
        (503, {"Retry-After": "1.5"}, 1.5),
        (429, {"Retry-After": "1 May 2020 10:05 GMT", "Date": "1 May 2020 10:00 GMT"}, 300),
        (429, {}, USUAL_PAUSE),
        (429, {"Retry-After": "nan"}, USUAL_PAUSE),
        (429, {"Retry-After": "9" * 400}, LONGEST_PAUSE),
    ],
)
def test_the_whole_host_waits_across_restarts(client, clock, web, make_web, status, headers, pause):
    with pytest.raises(Unavailable) as caught:
        get(client, web.serve("/a", status=status, headers=headers))
    assert caught.value.retry_at == clock.time + pause
    restarted = Client(clock, client.holds)
    with pytest.raises(Postponed):
        get(restarted, web.serve("/b"))
    assert get(restarted, make_web().serve("/")).status == 200
    clock.time += pause
    assert get(restarted, web.url("/b")).status == 200
    assert (len(web.requests), restarted.holds) == (2, {})


def test_a_host_gets_few_requests_at_once(client, web):
    inside, counts = [], []

    def slow(request):
        inside.append(request)
        counts.append(len(inside))
        time.sleep(0.05)
        inside.pop()
        return Reply()

    assert {r.status for r in outcomes(client, [web.handle("/", slow)] * 30)} == {200}
    assert 1 < max(counts) <= PER_HOST


def test_a_dead_host_is_not_waited_for_once_per_feed(client, web):
    results = outcomes(client, [web.handle("/", hang(web))] * 60, timeout=2)
    assert all(isinstance(result, Unavailable) for result in results)
    assert len(web.requests) <= 2 * PER_HOST
    assert get(client, web.serve("/")).status == 200


def test_a_few_hanging_pages_do_not_condemn_their_host(client, web):
    dead = [web.handle("/dead", hang(web))] * PER_HOST
    with ThreadPoolExecutor() as pool:
        hanging = pool.submit(outcomes, client, dead, timeout=1)
        wait_for(lambda: len(web.requests) == PER_HOST or hanging.done())
        assert {r.status for r in outcomes(client, [web.serve("/fine")] * 20)} == {200}
    assert all("timed out" in str(error) for error in hanging.result())
