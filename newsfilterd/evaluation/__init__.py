"""Measuring a classifier by replaying labelled items through the daemon's own code.

tasks = load_tasks(Path("reuters.adaptive.json"))
result = evaluate(tasks, classifier, User(judged=0.3))
result.mean["t11su"]
"""

from newsfilterd.evaluation.measures import Result, TopicResult, t11su
from newsfilterd.evaluation.protocols import batches, evaluate
from newsfilterd.evaluation.tasks import Tasks, Topic, load_tasks
from newsfilterd.evaluation.users import User

__all__ = [
    "Result",
    "Tasks",
    "Topic",
    "TopicResult",
    "User",
    "batches",
    "evaluate",
    "load_tasks",
    "t11su",
]
