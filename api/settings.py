"""Every package's settings, composed."""

from pydantic import Field, SecretStr

from api.payment.settings import PaymentSettings
from crawler.chain.settings import ChainsSettings
from crawler.pages.settings import CrawlSettings, Source
from crawler.terms.settings import TermsSettings
from schedules.settings import NotifySettings, ReportSettings, RetentionSettings
from store.settings import Duration, Section, StoreSettings


class OperatorSettings(Section):
    token: SecretStr | None = None
    contact: str | None = None


class LimitSettings(Section):
    brief_deadline: Duration = 10


class Settings(Section):
    # A default of {} is validated like a written section, so its paths start at the file's folder.
    store: StoreSettings = Field(default={})  # type: ignore[assignment]
    crawl: CrawlSettings = CrawlSettings()
    sources: tuple[Source, ...] = ()
    chains: ChainsSettings = ChainsSettings()
    terms: TermsSettings = TermsSettings()
    payment: PaymentSettings | None = None
    operator: OperatorSettings = OperatorSettings()
    limits: LimitSettings = LimitSettings()
    report: ReportSettings = ReportSettings()
    notify: NotifySettings = NotifySettings()
    retention: RetentionSettings = RetentionSettings()
