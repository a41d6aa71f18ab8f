"""Decide: give each arrival its decision in each profile, and fill the outbox."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from newsfilterd.api import WANTED, Document, Item
from newsfilterd.config import Profile
from newsfilterd.pipeline import ceiling, explore, triage
from newsfilterd.pipeline.accept import Told, accept, mark_duplicate
from newsfilterd.pipeline.tally import Tally
from newsfilterd.rules import first_match
from newsfilterd.runtime import Runtime
from newsfilterd.store.decisions import Decision

if TYPE_CHECKING:
    from newsfilterd.profiles.models import Fitted

_BATCH = 1000


def decide(runtime: Runtime, tally: Tally) -> None:
    failed = _decide_arrivals(runtime, tally) if runtime.store.arrivals.count() else set()
    if runtime.stopping.is_set():
        return  # what is picked below should be the best of all, not of a part
    for profile in runtime.config.profiles.values():
        if profile.name not in failed:
            try:
                ceiling.release(runtime, profile)
                explore.suggest(runtime, profile)
            except (Exception, SystemExit) as error:
                _record_failure(runtime, profile, error, tally)
    triage.queue_rejected(runtime)


def _decide_arrivals(runtime: Runtime, tally: Tally) -> set[str]:
    """Return the profiles that failed. Their arrivals wait for the next cycle."""
    store = runtime.store
    judges = {name: _Judge(runtime, profile) for name, profile in runtime.config.profiles.items()}
    after = 0
    with tally.progress("Deciding", store.arrivals.count()) as advance:
        while not runtime.stopping.is_set() and (
            arrivals := store.arrivals.following(after, _BATCH, judges)
        ):
            seqs = sorted({seq for seq, _, _ in arrivals})
            items, after = store.items.load(seqs), seqs[-1]
            documents: dict[int, Document] = {}  # filled by the first profile that needs each
            shares: dict[str, dict[int, bool]] = defaultdict(dict)
            for seq, name, backlog in arrivals:
                shares[name][seq] = backlog
            for name, share in shares.items():
                try:
                    judges[name].decide(share, items, documents)
                except (Exception, SystemExit) as error:
                    _record_failure(runtime, judges.pop(name).profile, error, tally)
            advance(len(seqs))
    return runtime.config.profiles.keys() - judges.keys()


def _record_failure(runtime: Runtime, profile: Profile, error: BaseException, tally: Tally) -> None:
    link = runtime.links["profile"][profile.name]
    problem = tally.fail(link, error, f"classifier {profile.classifier.name}: ")
    runtime.store.channels.failed(runtime.channel(link), runtime.now(), problem, None)


class _Judge:
    """Decides for one profile, with the same models throughout a cycle."""

    def __init__(self, runtime: Runtime, profile: Profile) -> None:
        self._runtime = runtime
        self.profile = profile

    def decide(
        self,
        backlog: Mapping[int, bool],
        items: Mapping[int, Item],
        documents: dict[int, Document],
    ) -> None:
        runtime, profile, store = self._runtime, self.profile, self._runtime.store
        if profile.topics or runtime.models.reads_text(profile):
            missing = [seq for seq in backlog if seq not in documents]
            documents |= zip(missing, runtime.models.documents.of(missing, items), strict=True)
        else:
            documents = dict.fromkeys(backlog, runtime.models.documents.blank)
        told = Told(runtime, profile, backlog)
        decisions, wanted = [], []
        verdicts = self._filter.score([documents[seq] for seq in backlog])
        for seq, verdict in zip(backlog, verdicts, strict=True):
            decision = Decision(seq, profile.name, "classifier", float(verdict.scores[WANTED]))
            decisions.append(decision)
            if backlog[seq]:
                decision.reason = "backlog"
                continue
            is_wanted = verdict.label == WANTED
            if ruling := self._ruling(items[seq]):
                decision.reason, (is_wanted, decision.note) = "rule", ruling
            if seq in told and (is_wanted or not ruling):
                mark_duplicate(decision)
            elif is_wanted:
                wanted.append(decision)
                decision.waiting = profile.per_day is not None and not ruling
                if not decision.waiting:
                    told.add(seq)
        self._annotate(wanted, items, documents)
        with store.transaction():
            # A vote from the shell may have settled one of them meanwhile.
            open_ = store.arrivals.take(backlog, profile.name)
            accept(runtime, profile, [d for d in wanted if d.item in open_ and not d.waiting])
            store.decisions.save(d for d in decisions if d.item in open_ and not d.accepted)
            store.decisions.note_scorer(profile.name, profile.classifier.name, min(backlog))
            store.channels.succeeded(runtime.channels["profile"][profile.name], runtime.now())

    def _ruling(self, item: Item) -> tuple[bool, str] | None:
        """Return whether the item is wanted and why, if that is not up to the classifier."""
        if rule := first_match(self.profile.never, item):
            return False, f"Your rule says never “{rule.written}”"
        if rule := first_match(self.profile.always, item):
            return True, f"Your rule says always “{rule.written}”"
        if item.mail and item.mail.involves_user:
            return True, "A reply in a thread that you wrote in"
        if item.mail and item.mail.references and self._threads.intersection(item.mail.references):
            return True, "A reply in a thread that you liked"
        return None

    def _annotate(
        self,
        wanted: Sequence[Decision],
        items: Mapping[int, Item],
        documents: Mapping[int, Document],
    ) -> None:
        """Give each its topic and its one-line reason."""
        from newsfilterd.profiles.explain import explain

        if wanted and self.profile.topics:
            verdicts = self._sorter.score([documents[decision.item] for decision in wanted])
            for decision, verdict in zip(wanted, verdicts, strict=True):
                decision.topic = verdict.label
        if chosen := [decision for decision in wanted if decision.reason == "classifier"]:
            reasons = self._filter.explain([documents[decision.item] for decision in chosen])
            explained = [items[decision.item] for decision in chosen]
            explanations = explain(self._runtime.store, self.profile.name, explained, reasons)
            for decision, explanation in zip(chosen, explanations, strict=True):
                decision.note = explanation.line()

    @cached_property
    def _filter(self) -> Fitted:
        return self._runtime.models.filter(self.profile)

    @cached_property
    def _sorter(self) -> Fitted:
        return self._runtime.models.sorter(self.profile)

    @cached_property
    def _threads(self) -> set[str]:
        """Message ids in the threads that the user liked. The latest vote in a thread counts."""
        store = self._runtime.store
        votes = store.judgements.votes(self.profile.name)
        mails = store.items.load(store.items.private(vote.item for vote in votes), "brief")
        liked: set[str] = set()
        for vote in votes:
            if mail := vote.item in mails and mails[vote.item].mail:
                thread = {mail.message_id, *mail.references}
                if vote.kind == "more":
                    liked |= thread
                else:
                    liked -= thread
        return liked
