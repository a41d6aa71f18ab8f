"""One turn of a digest sink: finish what an earlier turn left, then write and send what is new."""

from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from string import ascii_lowercase

from newsfilterd.api import Context, Delivery, NewsfilterdError, Outcome, Retry, Sent, Unavailable
from newsfilterd_plugins.feedback.receipts import TOKEN_LENGTH, Ledger, Numbered, new_token
from newsfilterd_plugins.mail.smtp import SmtpRefusal
from newsfilterd_plugins.sinks.digest import DigestOptions, wording
from newsfilterd_plugins.sinks.digest.entries import Entry, arrange
from newsfilterd_plugins.sinks.digest.journal import PAUSE, Journal, Letter
from newsfilterd_plugins.sinks.digest.pages import Ballot, Contents, as_one_page, lay_out
from newsfilterd_plugins.sinks.digest.post import Post
from newsfilterd_plugins.sinks.digest.schedule import Schedule

QUIET_DAYS = 7
CLOSEST_REJECTS = 5
_REMEMBERED_DAYS = 14


class Sending:
    def __init__(
        self, name: str, options: DigestOptions, context: Context, schedule: Schedule
    ) -> None:
        self._context = context
        self._schedule = schedule
        self._profiles = [p.name for p in context.profiles.values() if name in p.sinks]
        account = options.account
        self._votes_to = account.address if account and account.imap else None
        self._post = Post(options, context.timezone)
        self._ledger = Ledger(context.memory)
        self._journal = Journal(context.memory)
        self._state = state = self._journal.state
        self._now = now = context.now()
        self._owed = schedule.owed(now, state.last_turn, state.days)
        self._scheduled = self._owed or state.resumes(now)

    def run(self, deliveries: Sequence[Delivery]) -> list[Outcome]:
        state = self._state
        offered = {delivery.token for delivery in deliveries}
        state.went &= offered
        state.suspects &= offered
        state.started = state.started or self._now
        later = Retry()
        try:
            with closing(self._post):
                self._take_turn(deliveries)
        except SmtpRefusal as refusal:
            state.last_turn = self._now
            state.resume_at = None if refusal.for_content else self._now + PAUSE
            self._journal.save()
            advice = "the entries are kept, and `newsfilterd digest` tries again at once"
            later = Retry(f"{refusal}; {advice}", self._now + PAUSE)
        except NewsfilterdError as error:
            later = Retry(str(error))
        if later.problem and offered <= state.went:
            raise Unavailable(later.problem, later.at)  # there is no outcome to carry it
        return [Sent() if delivery.token in state.went else later for delivery in deliveries]

    def preview(self, deliveries: Sequence[Delivery]) -> str:
        if waiting := self._journal.waiting():
            return as_one_page([html for _, _, html in waiting])
        new = [delivery for delivery in deliveries if delivery.token not in self._state.went]
        return as_one_page([part.html for part in lay_out(self._contents(new, new_token()))])

    def _take_turn(self, deliveries: Sequence[Delivery]) -> None:
        state = self._state
        if state.unsent:
            self._send_waiting()
            if not self._owed:
                return
        waiting = [delivery for delivery in deliveries if delivery.token not in state.went]
        # What a spam filter refused goes by itself, so that one bad link cannot block all news.
        suspects = [delivery for delivery in waiting if delivery.token in state.suspects]
        new = [delivery for delivery in waiting if delivery.token not in state.suspects]
        if new or (not suspects and self._quiet_week()):
            self._issue(new)
        if suspects:
            self._issue(suspects)
        state.last_turn = self._now
        state.resume_at = None
        self._journal.save()

    def _issue(self, deliveries: Sequence[Delivery]) -> None:
        # First, so that a machine that stays offline sends one fresh digest and not a stale one.
        self._post.open()
        token = new_token()
        contents = self._contents(deliveries, token)
        parts = lay_out(contents)
        if self._votes_to:
            numbering = [_numbered(entry) for part in parts for entry in part.entries]
            self._ledger.record(token, self._now, numbering)
        stamp = datetime.fromtimestamp(self._now, self._context.timezone)
        confirms = [receipt.reply for receipt in self._ledger.receipts()]
        shown = {*self._state.confirmed, *(receipt.reply for receipt in contents.receipts)}
        letters = []
        for index, part in enumerate(parts):
            included = [delivery for entry in part.entries for delivery in entry.deliveries]
            included += [d for d in deliveries if d.kind == "notice" and not index]
            letter = Letter(
                token=token + _suffix(index),
                name=f"{stamp:%Y-%m-%d-%H%M}-{token[:4]}" + f"-{index + 1:02}" * (len(parts) > 1),
                time=self._now,
                subject=part.subject,
                deliveries=[delivery.token for delivery in included],
                confirms=None if index else [reply for reply in confirms if reply in shown],
            )
            letters.append((letter, part.text, part.html))
        self._state.last_turn = self._state.resume_at = self._now
        if self._scheduled and contents.day.isoformat() not in self._state.days:
            self._state.days = [*self._state.days, contents.day.isoformat()][-_REMEMBERED_DAYS:]
        self._journal.add(letters)
        self._send_waiting()

    def _send_waiting(self) -> None:
        self._post.open()
        for letter, text, html in self._journal.waiting():
            try:
                self._post.send(letter, text, html)
            except SmtpRefusal as refusal:
                if refusal.for_content:
                    self._state.suspects.update(letter.deliveries)
                self._journal.discard_unsent()
                if len(letter.token) == TOKEN_LENGTH:
                    self._ledger.forget(letter.token)
                raise
            self._journal.mark_sent(letter)

    def _quiet_week(self) -> bool:
        since = self._state.last_mail or self._state.started or self._now
        return abs((self._schedule.day(self._now) - self._schedule.day(since)).days) >= QUIET_DAYS

    def _contents(self, deliveries: Sequence[Delivery], token: str) -> Contents:
        history = self._context.history
        since = self._state.last_mail or 0.0
        if since > self._now:
            since = self._now - QUIET_DAYS * 24 * 3600
        stories: Sequence[Delivery] = [d for d in deliveries if d.kind != "notice"]
        quiet = not deliveries and self._quiet_week()
        if quiet:
            stories = history.closest_rejects(self._profiles, since, CLOSEST_REJECTS)
        return Contents(
            day=self._schedule.day(self._now),
            entries=arrange(stories, self._profiles),
            quiet=quiet,
            ballot=Ballot(self._votes_to, token) if self._votes_to else None,
            receipts=self._ledger.receipts(but=set(self._state.confirmed)),
            troubles=self._troubles([d for d in deliveries if d.kind == "notice"]),
            filtered=history.count_rejected(self._profiles, since),
        )

    def _troubles(self, notices: Sequence[Delivery]) -> list[tuple[str, str]]:
        """List the sources that are broken now, after the notices that are about none of them."""
        troubles = self._context.history.troubles()
        lines = [
            (notice.item.title, notice.item.text)
            for notice in notices
            if not any(wording.mentions(trouble.source, notice.item) for trouble in troubles)
        ]
        for trouble in troubles:
            since = wording.short_date(self._schedule.day(trouble.since))
            lines.append((f"{trouble.source} has not worked since {since}", trouble.problem))
        return lines


def _numbered(entry: Entry) -> Numbered:
    targets = [(delivery.item.id, delivery.profile) for delivery in entry.shown]
    return Numbered(wording.title(entry.lead.item, 70), targets)


def _suffix(index: int) -> str:
    """Spell a part's number in the letters that a token may have. The first has none."""
    return "".join(ascii_lowercase[int(digit)] for digit in str(index)) if index else ""
