import time

import pytest

from newsfilterd.api import Gone, Refused, Retry, Sent
from newsfilterd.testing.sinks import sample_delivery
from newsfilterd_plugins.sinks.webhook import endpoint, sink
from tests.service.rig import wait_for
from tests.support.web import Reply

THREE = [sample_delivery(number) for number in (1, 2, 3)]


def answer(web, *replies):
    """Give these replies in turn, and then take everything."""
    waiting = [Reply(status=reply) if isinstance(reply, int) else reply for reply in replies]
    web.handle("/T0P-SECRET", lambda _: waiting.pop(0) if waiting else Reply())


def kinds(outcomes):
    return [type(outcome) for outcome in outcomes]


def test_a_retry_has_the_same_id_and_body(web, make_sink):
    answer(web, 503)
    assert kinds(make_sink().deliver([sample_delivery()])) == [Retry]
    assert make_sink().deliver([sample_delivery(retry=True)]) == [Sent()]
    first, second = web.requests
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)


@pytest.mark.parametrize("status", [301, 401, 403, 404, 405, 502, 599])
def test_a_wrong_url_costs_one_request_and_no_item(web, make_sink, status):
    web.serve("/T0P-SECRET", "Cannot POST /T0P-SECRET", status, {"Location": "/"})
    outcomes = make_sink().deliver(THREE)
    assert kinds(outcomes) == [Retry] * 3
    assert str(status) in outcomes[0].problem
    assert "T0P" not in outcomes[0].problem
    assert len(web.requests) == 1


def test_an_endpoint_that_rejects_everything_loses_no_item(web, make_sink):
    answer(web, 400, 400, 400)
    assert kinds(make_sink().deliver(THREE)) == [Retry] * 3


@pytest.mark.parametrize(("status", "kind"), [(400, Refused), (413, Refused), (500, Retry)])
def test_an_item_that_fails_alone_blocks_no_other(web, make_sink, status, kind):
    answer(web, status)
    assert kinds(make_sink().deliver(THREE)) == [kind, Sent, Sent]


def test_gone_is_told_at_once_and_loses_nothing(web, make_sink):
    answer(web, 200, 410, 410)
    assert kinds(make_sink().deliver(THREE)) == [Sent, Retry, Retry]
    with pytest.raises(Gone, match="410 Gone; give this sink a new url"):
        make_sink().deliver(THREE[1:])


def test_a_long_pause_is_kept(web, make_sink):
    answer(web, 200, Reply(status=429, headers={"Retry-After": "600"}))
    sent, *waiting = make_sink().deliver(THREE)
    assert sent == Sent()
    assert [outcome.at for outcome in waiting] == [pytest.approx(time.time() + 600, abs=60)] * 2
    assert make_sink().deliver(THREE[1:]) == [Retry(at=waiting[0].at)] * 2
    assert len(web.requests) == 2


def test_a_short_pause_is_sat_out(web, make_sink):
    answer(web, Reply(status=429, headers={"Retry-After": "0.2"}))
    assert make_sink("discord").deliver(THREE) == [Sent()] * 3


def test_a_silent_endpoint_costs_one_timeout(web, make_sink, monkeypatch):
    monkeypatch.setattr(endpoint, "TIMEOUT", 1)
    web.handle("/T0P-SECRET", lambda _: web.stopped.wait() and Reply())
    outcomes = make_sink().deliver(THREE)
    assert kinds(outcomes) == [Retry] * 3
    assert "timed out" in outcomes[0].problem
    assert len(wait_for(lambda: web.requests)) == 1


def test_what_exceeds_the_rate_waits_and_is_no_failure(web, make_sink, monkeypatch):
    monkeypatch.setattr(sink, "PATIENCE", 3)
    outcomes = make_sink("ntfy").deliver([sample_delivery(number) for number in range(65)])
    sent = len(web.requests)
    assert 0 < sent <= 61
    assert kinds(outcomes) == [Sent] * sent + [Retry] * (65 - sent)
    assert not outcomes[-1].problem


def test_check_leaves_the_hook_alone(web, make_sink):
    [remark] = make_sink().check()
    assert "nothing was posted" in remark
    assert [(request.method, request.path) for request in web.requests] == [("GET", "/")]
