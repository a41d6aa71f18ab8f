"""The results of a replay."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from newsfilterd.evaluation.tasks import Protocol, Topic
from newsfilterd.evaluation.users import Dropped

MEASURES = ("t11su", "precision", "recall")


def t11su(hits: int, misses: int, relevant: int) -> float:
    """TREC 2002's scaled utility: 1 is perfect, 1/3 is delivering nothing, 0 is the floor."""
    if not relevant:
        return 0.0 if misses else 1 / 3
    return (max((2 * hits - misses) / (2 * relevant), -0.5) + 0.5) / 1.5


@dataclass(frozen=True)
class TopicResult:
    topic: Topic
    delivered: Sequence[str]
    dropped: Dropped | None = None

    @property
    def hits(self) -> int:
        return len(self.topic.relevant.intersection(self.delivered))

    @property
    def t11su(self) -> float:
        return t11su(self.hits, len(self.delivered) - self.hits, len(self.topic.relevant))

    @property
    def precision(self) -> float:
        return self.hits / max(len(self.delivered), 1)

    @property
    def recall(self) -> float:
        return self.hits / max(len(self.topic.relevant), 1)

    def as_json(self) -> dict[str, Any]:
        fields = {
            "name": self.topic.name,
            "kind": self.topic.kind,
            "relevant": len(self.topic.relevant),
            "delivered": list(self.delivered),
            **{measure: getattr(self, measure) for measure in MEASURES},
        }
        if self.dropped:
            fields["dropped"] = {
                "name": self.dropped.name,
                "items": len(self.dropped.unwanted),
                "delivered": len(self.dropped.unwanted.intersection(self.delivered)),
            }
        return fields


@dataclass(frozen=True)
class Result:
    protocol: Protocol
    topics: Sequence[TopicResult]

    @property
    def mean(self) -> dict[str, float]:
        return {measure: fmean(getattr(t, measure) for t in self.topics) for measure in MEASURES}

    @property
    def accuracy(self) -> float:
        """The share of the topics' items that went to the right one."""
        total = sum(len(t.topic.relevant) for t in self.topics)
        return sum(t.hits for t in self.topics) / max(total, 1)

    def as_json(self) -> dict[str, Any]:
        summary = (
            {"mean": self.mean} if self.protocol == "adaptive" else {"accuracy": self.accuracy}
        )
        return {"topics": [topic.as_json() for topic in self.topics], **summary}
