"""Every package's settings, composed."""

from collections import Counter

from pydantic import Field, SecretStr, field_validator

from api.payment.settings import PaymentSettings
from crawler.chain.settings import ChainsSettings
from crawler.pages.settings import CrawlSettings, Source
from crawler.reading.settings import ModelSettings
from crawler.terms.settings import TermsSettings
from crawler.web.settings import NetworkSettings
from schedules.settings import BackupSettings, NotifySettings, ReportSettings, RetentionSettings
from schedules.timetable import check_schedule
from store.settings import Duration, Section, StoreSettings


class OperatorSettings(Section):
    token: SecretStr | None = None
    contact: str | None = None

    @field_validator("token")
    @classmethod
    def _usable(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        # A secret read from a file often ends in a line break, which no header could carry.
        text = token.get_secret_value().strip()
        if not text:
            raise ValueError("is empty; give it a value or remove the key")
        if not text.isprintable():
            raise ValueError("holds a character that an Authorization header cannot carry")
        return SecretStr(text)


class LimitSettings(Section):
    brief_deadline: Duration = 10
    briefs_in_flight: int = Field(default=128, ge=1)
    request_bytes: int = Field(default=4 * 2**20, ge=1024)
    # None: api.http.limits.DEFAULT_RATE, and no limit for local use. 0: no limit at all.
    requests_per_minute: int | None = Field(default=None, ge=0)


class PublicSettings(Section):
    history: bool = True


class Settings(Section):
    # A default of {} is validated like a written section, so its paths start at the file's folder.
    store: StoreSettings = Field(default={})  # type: ignore[assignment]
    network: NetworkSettings = NetworkSettings()
    crawl: CrawlSettings = CrawlSettings()
    sources: tuple[Source, ...] = ()
    chains: ChainsSettings = ChainsSettings()
    models: ModelSettings = ModelSettings()
    terms: TermsSettings = TermsSettings()
    payment: PaymentSettings | None = None
    operator: OperatorSettings = OperatorSettings()
    limits: LimitSettings = LimitSettings()
    public: PublicSettings = PublicSettings()
    report: ReportSettings = ReportSettings()
    notify: NotifySettings = NotifySettings()
    retention: RetentionSettings = RetentionSettings()
    backup: BackupSettings | None = None

    @field_validator("crawl", "terms")
    @classmethod
    def _scheduled(cls, section: CrawlSettings | TermsSettings) -> CrawlSettings | TermsSettings:
        """The crawler's settings cannot check this themselves, as it may not import `schedules`."""
        try:
            check_schedule(getattr(section, "every", "1d"))
        except ValueError as error:
            raise ValueError(f"every = {error}") from None
        return section

    @field_validator("sources")
    @classmethod
    def _each_scheduled(cls, sources: tuple[Source, ...]) -> tuple[Source, ...]:
        for source in sources:
            try:
                check_schedule("1d" if source.every is None else source.every)
            except ValueError as error:
                raise ValueError(f"{source.name}: every = {error}") from None
        return sources

    @field_validator("sources")
    @classmethod
    def _named_once(cls, sources: tuple[Source, ...]) -> tuple[Source, ...]:
        for name, count in Counter(source.name for source in sources).items():
            if count > 1:
                raise ValueError(f"{count} sources are named {name!r}; each needs a name of its own")
        return sources
