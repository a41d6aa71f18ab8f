"""One self-contained HTML page on how the filter is doing."""

from datetime import date, datetime, time, timedelta

from jinja2 import Environment, PackageLoader, StrictUndefined

from newsfilterd.report import charts, sources, wording
from newsfilterd.report.periods import periods
from newsfilterd.runtime import Runtime
from newsfilterd.store.statistics import Counts, Statistics


def render(runtime: Runtime, days: int, profile: str | None = None) -> str:
    zone = runtime.config.timezone
    today = datetime.fromtimestamp(runtime.now(), zone).date()

    def midnight(day: date) -> float:
        return datetime.combine(day, time(), zone).timestamp()

    statistics = Statistics(runtime.store.db)
    since, until = midnight(today - timedelta(days - 1)), midnight(today + timedelta(1))
    totals = statistics.totals(since, until, profile)
    spans = periods(totals.by_slot, today, zone)

    templates = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(number=wording.number, day=wording.day, of=wording.share)
    return templates.get_template("page.html").render(
        profile=profile,
        days=days,
        today=today,
        periods=spans,
        total=sum(totals.by_source.values(), Counts()),
        charts=charts.draw(spans) if spans else [],
        groups=sources.rank(runtime, statistics.sources(), totals.by_source, profile),
    )
