"""Post deliveries one by one, at the service's pace, and lose none to a wrong address."""

import time
from collections.abc import Sequence
from http import HTTPStatus

from newsfilterd.api import (
    Context,
    Delivery,
    Gone,
    Outcome,
    Postponed,
    Refused,
    Request,
    Retry,
    Sent,
    Unavailable,
)
from newsfilterd_plugins.sinks.webhook import WebhookOptions
from newsfilterd_plugins.sinks.webhook.endpoint import Endpoint

PATIENCE = 30.0
"""The seconds that one call may take. What is left waits in the outbox."""
_SHORT_PAUSE = 3.0  # chat services ask for these as a matter of course
_REMEMBERED = 400
_RATES = {"json": (1, 0.0), "slack": (10, 1.0), "discord": (5, 0.4), "ntfy": (60, 5.0)}
"""How many posts a service takes in a burst, and the seconds between those that follow."""
_REJECTIONS = (400, 413, 422)


class Pace:
    def __init__(self, burst: int, interval: float) -> None:
        self._interval = interval
        self._credit = (burst - 1) * interval
        self._paid_until = time.monotonic()

    def delay(self) -> float:
        return max(0.0, self._paid_until - self._credit - time.monotonic())

    def take_turn(self) -> None:
        time.sleep(self.delay())
        self._paid_until = max(self._paid_until, time.monotonic()) + self._interval


class WebhookSink:
    """It has no `key`, so that what is waiting goes to the new URL when a wrong one is mended."""

    def __init__(self, name: str, options: WebhookOptions, context: Context) -> None:
        self._options = options
        self._context = context
        self._pace = Pace(*_RATES[options.format])
        if options.url.is_literal and (not options.secret or options.secret.is_literal):
            Endpoint(options)  # shows mistakes while the config is being checked

    def check(self) -> Sequence[str]:
        endpoint = Endpoint(self._options)
        # Some services act on any request to the hook itself.
        self._context.http.send(Request(url=endpoint.origin))
        return [f"{endpoint.host} answers; nothing was posted, so the rest of the url is untried"]

    def deliver(self, deliveries: Sequence[Delivery]) -> Sequence[Outcome]:
        endpoint = Endpoint(self._options)
        deadline = time.monotonic() + PATIENCE
        # Chat services cannot tell a repeat, so each post is noted at once, in case of a crash.
        posted: list[str] = self._context.memory.get("posted") or []
        outcomes: list[Outcome] = []
        rejected: dict[int, str] = {}
        works = False
        rest: Retry | None = None
        for delivery in deliveries:
            if delivery.retry and delivery.token in posted:
                outcomes.append(Sent())
                continue
            answer = rest or self._post(endpoint, delivery, deadline)
            if isinstance(answer, Retry):
                rest = answer
                outcomes.append(rest)
            elif 200 <= answer < 300:
                works = True
                posted = [*posted[-_REMEMBERED:], delivery.token]
                self._context.memory.put("posted", posted)
                outcomes.append(Sent())
            else:
                problem = f"{endpoint.host} answered {_describe(answer)}"
                if answer == HTTPStatus.GONE and not works:
                    raise Gone(f"{problem}; give this sink a new url, or remove it")
                failure = Retry(f"{problem}; {_advice(answer)}")
                if answer in _REJECTIONS:
                    rejected[len(outcomes)] = f"{problem} to this item, and took others"
                elif answer != HTTPStatus.INTERNAL_SERVER_ERROR:  # which one item may cause
                    rest = failure
                outcomes.append(failure)
        # Only an endpoint that takes other items shows that the fault lies with the item.
        for position, problem in rejected.items() if works else ():
            outcomes[position] = Refused(problem)
        return outcomes

    def _post(self, endpoint: Endpoint, delivery: Delivery, deadline: float) -> int | Retry:
        """Return the status, or why nothing more can be posted for now."""
        now = self._context.now
        delay = self._pace.delay()
        if time.monotonic() + delay > deadline:
            return Retry(at=now() + delay)
        self._pace.take_turn()
        try:
            try:
                return self._context.http.send(endpoint.request(delivery, now())).status
            except Unavailable as error:
                if error.retry_at is None or error.retry_at - now() > _SHORT_PAUSE:
                    raise
                time.sleep(max(0.0, error.retry_at - now()) + 0.05)
                return self._context.http.send(endpoint.request(delivery, now())).status
        except Postponed as error:
            return Retry(at=error.retry_at)
        except Unavailable as error:
            return Retry(str(error), error.retry_at)


def _describe(status: int) -> str:
    return next(
        (f"{status} {known.phrase}" for known in HTTPStatus if known == status), str(status)
    )


def _advice(status: int) -> str:
    if status < 400:
        return "posts follow no redirect, so set url to the final address"
    if status in (401, 403):
        return "check the url and the secret"
    return "check the url and the format" if status < 500 else "it will be tried again"
