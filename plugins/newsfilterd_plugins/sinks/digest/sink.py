"""The sink itself. It is built by every command, so it loads the rest only when that is needed."""

from collections.abc import Sequence
from contextlib import closing

from newsfilterd.api import Account, Context, Cursor, Delivery, Outcome, Votes
from newsfilterd_plugins.sinks.digest import DigestOptions
from newsfilterd_plugins.sinks.digest.journal import Journal
from newsfilterd_plugins.sinks.digest.schedule import Schedule, parse_days, parse_time


def build(name: str, options: DigestOptions, context: Context) -> "Digest":
    if options.account and options.account.imap:
        return AnsweredDigest(name, options, context, options.account)
    return Digest(name, options, context)


class Digest:
    """A digest whose replies cannot be read."""

    invites_votes = True  # its entries show the id that `newsfilterd more` takes

    def __init__(self, name: str, options: DigestOptions, context: Context) -> None:
        self._name = name
        self._options = options
        self._context = context
        self._schedule = Schedule(
            parse_time(options.at), parse_days(options.days), context.timezone
        )
        # With the schedule: a morning and an evening digest may go to one address.
        sender = options.account and options.account.address
        when = self._schedule.at, sorted(self._schedule.weekdays)
        self.key = " ".join(map(str, ("digest", sender, options.to, options.directory, *when)))

    def due(self, now: float, last_sent: float | None) -> bool:
        memory = self._context.memory
        state = Journal(memory).state
        today = self._schedule.day(now).isoformat()
        latest = self._schedule.day(self._schedule.latest(now)).isoformat()
        # A digest that made up for a missed one stands for that day's too. But only if the
        # machine is on at that day's time: else one that never is would get every other digest.
        if latest == today and today in state.days and memory.get("covered") != today:
            memory.put("covered", today)
        if state.resumes(now):
            return True
        last = state.last_turn or last_sent
        return memory.get("covered") != latest and self._schedule.owed(now, last, state.days)

    def deliver(self, deliveries: Sequence[Delivery]) -> Sequence[Outcome]:
        from newsfilterd_plugins.sinks.digest.sending import Sending

        return Sending(self._name, self._options, self._context, self._schedule).run(deliveries)

    def preview(self, deliveries: Sequence[Delivery]) -> str:
        from newsfilterd_plugins.sinks.digest.sending import Sending

        return Sending(self._name, self._options, self._context, self._schedule).preview(deliveries)

    def check(self) -> Sequence[str]:
        from newsfilterd_plugins.sinks.digest.post import Post

        with closing(Post(self._options, self._context.timezone)) as post:
            return [*post.check(), self._check_replies()]

    def _check_replies(self) -> str:
        return "to vote by reply, give this sink an account with `imap`"


class AnsweredDigest(Digest):
    def __init__(
        self, name: str, options: DigestOptions, context: Context, account: Account
    ) -> None:
        super().__init__(name, options, context)
        self._account = account

    def read(self, cursor: Cursor) -> Votes:
        from newsfilterd_plugins.feedback.replies import Replies

        return Replies(self._account, self._options.to, self._context).read(cursor)

    def _check_replies(self) -> str:
        from newsfilterd_plugins.feedback.replies import Replies

        folders = Replies(self._account, self._options.to, self._context).folders()
        return f"replies are read from {' and '.join('/'.join(folder) for folder in folders)}"
