"""The recipe's choice of rulings: by date, publisher and language."""

from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, time, timedelta

from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.recipe.claims import ClaimSettings
from rumorgraph.schema.ids import content_id


def fingerprint(settings: ClaimSettings, options: str) -> str:
    """Changes when the recipe asks for other rulings, so that sources are read again."""
    return content_id("claims", settings.model_dump_json(exclude={"stories"}), options)


class Wanted:
    def __init__(self, settings: ClaimSettings, now: datetime, known: Collection[str] = ()) -> None:
        """`known` are the ids of stored rulings, whose corrections are wanted at any age."""
        self.settings = settings
        self.known = known
        last = min(settings.until or now.date(), now.date())
        first = settings.since or last - timedelta(min(settings.max_age_days, last.toordinal() - 1))
        self.since = datetime.combine(first, time.min, UTC)
        self.until = datetime.combine(settings.until or date.max, time.max, UTC)

    def in_period(self, when: datetime | None) -> bool:
        return when is None or self.since <= when <= self.until

    def refusal(self, ruling: Ruling, factcheck_id: str, publisher: str | None) -> str | None:
        """Why a ruling is left out. Without a publisher, the lists of publishers do not apply."""
        settings = self.settings
        if factcheck_id in self.known:
            return None
        if not self.in_period(ruling.published_at):
            return "ruling outside the recipe's period"
        if publisher is not None and (
            _among(publisher, settings.exclude_publishers)
            or (settings.publishers and not _among(publisher, settings.publishers))
        ):
            return "ruling by another publisher"
        if settings.languages:
            ruling.language = ruling.language or _language_of(ruling.claim or ruling.title or "")
            if ruling.language not in settings.languages:
                return "ruling in another language"
        return None


def _among(host: str, domains: Iterable[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def _language_of(text: str) -> str:
    import py3langid

    return py3langid.classify(text)[0]
