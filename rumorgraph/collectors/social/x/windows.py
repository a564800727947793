"""The span of time that a search or a count covers."""

from datetime import UTC, datetime, timedelta

from rumorgraph.collectors.base import Job
from rumorgraph.collectors.http import Refused
from rumorgraph.collectors.social.x import counts

Window = dict[str, str]  # start_time, and perhaps end_time

RECENT = timedelta(days=7) - timedelta(minutes=5)

_FIRST_POST = datetime(2006, 3, 21, tzinfo=UTC)


def since(job: Job) -> datetime | None:
    """From when on all that the job's tasks want was posted, if that is known."""
    times = [
        task.args.get("after") or task.args.get("since") or task.args.get("created_at", "")
        for task in job.tasks
    ]
    return min(map(datetime.fromisoformat, times)) if all(times) else None


def window(job: Job, archive: bool) -> Window:
    """Without a start, X would search only the last 30 days. Later pages keep the first's."""
    now, cursor = datetime.now(UTC), job.cursor or {}
    floor = _FIRST_POST if archive else now - RECENT
    kept = cursor.get("window")
    if kept and datetime.fromisoformat(kept["start_time"]) >= floor - timedelta(minutes=4):
        return dict(kept)
    span, latest = timedelta(31 * counts.PAGES - 1), now - timedelta(minutes=1)
    counting = counts.is_counting(job)
    start = _time(cursor.get("start")) or since(job) or (now - span if counting else floor)
    start = min(max(start, floor), latest)
    until = next(iter(cursor.get("edges", ())), job.task.args.get("until"))
    end = start + span if counting else _time(until)
    if end and end <= start:
        raise Refused("too_old", "older than the seven days of recent search")
    ends = {"start_time": start} | ({"end_time": end} if end and end < latest else {})
    return {name: f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" for name, time in ends.items()}


def bounds(job: Job, span: Window) -> Window:
    """The window as parameters. X refuses an id beside a time, so below an id both ends are ids."""
    last = (job.cursor or {}).get("until_id") or job.task.args.get("until_id")
    if not last or counts.is_counting(job):
        return span
    if "end_time" in span:
        last = min(int(last), counts.first_id(span["end_time"]))
    return {"since_id": str(max(counts.first_id(span["start_time"]) - 1, 1)), "until_id": str(last)}


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
