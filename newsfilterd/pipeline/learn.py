"""Learn: turn votes into judgements. The models follow when they are next needed."""

import logging
from collections.abc import Sequence

from newsfilterd import identity
from newsfilterd.api import Vote, Votes
from newsfilterd.pipeline import timing
from newsfilterd.pipeline.accept import accept
from newsfilterd.pipeline.parallel import in_parallel
from newsfilterd.pipeline.tally import Tally
from newsfilterd.pipeline.tidy import tidy
from newsfilterd.runtime import Link, Runtime
from newsfilterd.store.decisions import Decision

log = logging.getLogger(__name__)

_LONGEST_BACK_OFF = 15 * timing.MINUTE


def learn(runtime: Runtime, tally: Tally, *, eager: bool) -> None:
    """Read every feedback channel. `eager` ignores back-off."""
    channels = runtime.store.channels
    links = [
        link
        for link in runtime.links["feedback"].values()
        if eager or timing.is_due(channels.get(runtime.channel(link)).not_before, runtime.now())
    ]

    def read(link: Link) -> object:
        return link.plugin.read(channels.cursor(runtime.channel(link)))

    with tally.progress("Reading feedback", len(links)) as advance:
        for link, result in in_parallel(read, links, len(links) + 1, runtime.stopping):
            try:
                if isinstance(result, BaseException):
                    raise result
                _commit(runtime, link, result, tally)
            except (Exception, SystemExit) as error:
                problem, now = tally.fail(link, error), runtime.now()
                channel = channels.get(runtime.channel(link))
                retry = timing.retry_time(
                    error, channel.failures, now, timing.MINUTE, _LONGEST_BACK_OFF
                )
                channels.failed(channel.id, now, problem, retry)
            advance(1)


def _commit(runtime: Runtime, link: Link, result: object, tally: Tally) -> None:
    if not isinstance(result, Votes) or not all(isinstance(v, Vote) for v in result.votes):
        raise TypeError("read must return Votes")
    store, channel = runtime.store, runtime.channel(link)
    with store.transaction(durable=bool(result.votes)):
        cast = [(vote, record(runtime, vote)) for vote in result.votes]
        store.channels.set_cursor(channel, result.cursor)
        store.channels.succeeded(channel, runtime.now())
    for vote, profiles in cast:
        has_text = vote.item and (vote.item.title or vote.item.text)
        if not profiles and has_text and vote.profile is None and not _is_known(runtime, vote):
            advice = "to teach a profile with a mail of your own, put it in that profile's folder"
            log.warning("%s: no profile has seen %s; %s", link, id_of(vote), advice)
        for profile in profiles:
            log.info("%s: %s on %s for %s", link, vote.kind, id_of(vote), profile)
            tally.votes += 1


def _is_known(runtime: Runtime, vote: Vote) -> bool:
    return bool(runtime.store.items.find([id_of(vote)]))


def id_of(vote: Vote) -> str:
    if identity.ITEM_ID.fullmatch(vote.item_id):
        return vote.item_id
    return identity.item_id(vote.item, "") if vote.item and vote.item.keys else ""


def record(runtime: Runtime, vote: Vote) -> list[str]:
    """Record a vote, and return the profiles for which it changed something."""
    store, id = runtime.store, id_of(vote)
    with store.transaction():
        seq = store.items.find([id]).get(id)
        decisions = {d.profile: d for d in store.decisions.about([seq] if seq else [])}
        profiles = profiles_for(runtime, vote, list(decisions.values()))
        if seq is None:
            if not (id and vote.item and profiles) or vote.kind == "undo":
                return []
            if not (vote.item.title or vote.item.text or vote.item.html):
                return []  # its keys alone teach nothing
            item = tidy(vote.item, id, runtime.now(), "")
            [seq] = store.items.add([item], None, private=True)
        return [
            profile
            for profile in profiles
            if _record(runtime, vote, decisions.get(profile) or _adopt(runtime, vote, seq, profile))
        ]


def profiles_for(runtime: Runtime, vote: Vote, decisions: Sequence[Decision]) -> list[str]:
    configured = runtime.config.profiles
    if vote.profile is not None:
        if vote.profile in configured:
            return [vote.profile]
        name = runtime.store.judgements.former_names().get(vote.profile, vote.profile)
        # A profile that has left the config may come back, so its votes are still kept.
        return [name] if name in configured or any(d.profile == name for d in decisions) else []
    decisions = [decision for decision in decisions if decision.profile in configured]
    if vote.kind == "undo":
        return [decision.profile for decision in decisions]
    if accepted := [decision.profile for decision in decisions if decision.accepted]:
        return accepted
    if len(decisions) == 1 or (decisions and vote.kind == "more"):
        return [max(decisions, key=lambda decision: decision.score).profile]
    return list(configured) if len(configured) == 1 else []


def _adopt(runtime: Runtime, vote: Vote, item: int, profile: str) -> Decision:
    """Give an item that the profile never decided on a place in its list."""
    decision = Decision(item, profile, "rule", 0.0, note="Added by you")
    if vote.kind != "undo":
        runtime.store.arrivals.take([item], profile)
        runtime.store.decisions.save([decision])
    return decision


def _record(runtime: Runtime, vote: Vote, decision: Decision) -> bool:
    store = runtime.store
    standing, topic = store.judgements.standing(decision.item, decision.profile)
    if vote.kind == "topic":
        changes = vote.topic != topic
    else:
        changes = bool(standing or topic) if vote.kind == "undo" else vote.kind != standing
    if changes:
        store.judgements.add(decision.item, decision.profile, vote.kind, vote.topic, runtime.now())
    profile = runtime.config.profiles.get(decision.profile)
    if vote.kind == "more" and vote.deliver and profile and not decision.accepted:
        decision.requested, decision.note = True, "You asked for it"
        accept(runtime, profile, [decision])
        return True
    if vote.kind == "less" and decision.waiting:
        decision.waiting, decision.topic = False, None
        decision.note = "Wanted, but you disliked it while it waited for room under per_day"
        store.decisions.save([decision])
    return changes
