"""The two protocols: adaptive filtering as in TREC 2002, and tracking as in TREC KBA."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from newsfilterd.api import UNWANTED, WANTED, Background, Classifier, ConfigError, Document, Example
from newsfilterd.evaluation.measures import Result, TopicResult
from newsfilterd.evaluation.replay import Profile
from newsfilterd.evaluation.tasks import Tasks, Topic
from newsfilterd.evaluation.users import User, with_passing_interest
from newsfilterd.learning.background import StreamBackground

DEFAULT_BATCH = {"adaptive": 100, "tracking": 1}

Step = tuple[Sequence[Document], Background]


def evaluate(
    tasks: Tasks,
    classifier: Classifier,
    user: User | None = None,
    *,
    batch: int | None = None,
    only: Collection[str] = (),
    steps: Iterable[Step] | None = None,
) -> Result:
    """Replay the stream for the topics named in `only`, or for all.

    `steps` takes the place of `batches(tasks, batch)`: pass those wrapped to show progress, or as
    a list to share the stream's statistics among many replays.
    """
    user = user or User()
    if user.judged is None and getattr(classifier, "teaches_itself", False):
        user = replace(user, judged=0)
    names = [topic.name for topic in tasks.topics]
    if unknown := [name for name in only if name not in names]:
        raise ConfigError(f"--topic: no topic {unknown[0]!r}; there are: {', '.join(names)}")
    topics = [topic for topic in tasks.topics if not only or topic.name in only]
    protocol = _adaptive if tasks.protocol == "adaptive" else _tracking
    steps = batches(tasks, batch) if steps is None else steps
    return Result(tasks.protocol, protocol(tasks, topics, classifier, user, steps))


def batches(tasks: Tasks, size: int | None = None) -> Iterator[Step]:
    """Yield each poll's documents, with the statistics of the stream up to its end."""
    size = size or DEFAULT_BATCH[tasks.protocol]
    background = None
    for start in range(tasks.start, len(tasks.documents), size):
        batch = tasks.documents[start : start + size]
        end = start + len(batch)
        background = StreamBackground.refreshed(background, end, _up_to(tasks.documents, end))
        yield batch, background


def _up_to(documents: Sequence[Document], end: int) -> Callable[[int], Sequence[Document]]:
    return lambda count: documents[max(end - count, 0) : end]


def _adaptive(
    tasks: Tasks, topics: Sequence[Topic], classifier: Classifier, user: User, steps: Iterable[Step]
) -> list[TopicResult]:
    interests = [
        with_passing_interest(tasks, topic, user)
        if user.drop_interest
        else (user.seeded(topic), None)
        for topic in topics
    ]
    profiles = [
        Profile(
            topic.name,
            classifier,
            (WANTED, UNWANTED),
            _seeds(tasks, dict.fromkeys(topic.seeds, WANTED)),
            user,
            _wants(topic),
        )
        for topic, _ in interests
    ]
    for batch, background in steps:
        for profile in profiles:
            profile.step(batch, background)
    return [
        TopicResult(topic, profile.delivered[WANTED], dropped)
        for (topic, dropped), profile in zip(interests, profiles, strict=True)
    ]


def _wants(topic: Topic) -> Callable[[str], str]:
    return lambda id: WANTED if id in topic.relevant else UNWANTED


def _tracking(
    tasks: Tasks, topics: Sequence[Topic], classifier: Classifier, user: User, steps: Iterable[Step]
) -> list[TopicResult]:
    if user.likes_only or user.drop_interest:
        raise ConfigError("--likes-only and --drop-interest need a task of the adaptive protocol")
    profile = Profile(
        "",
        classifier,
        tuple(topic.name for topic in topics),
        _seeds(tasks, {id: topic.name for topic in topics for id in user.seeded(topic).seeds}),
        user,
        {id: topic.name for topic in topics for id in topic.relevant}.get,
    )
    for batch, background in steps:
        profile.step(batch, background)
    return [TopicResult(topic, profile.delivered[topic.name]) for topic in topics]


def _seeds(tasks: Tasks, labels: dict[str, str]) -> list[Example]:
    return [
        Example(document=document, label=labels[document.id])
        for document in tasks.documents[: tasks.start]
        if document.id in labels
    ]
