"""The [report], [notify], [retention] and [backup] sections."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from schedules.timetable import check_schedule
from store.settings import ConfigPath, Duration, Section

Every = Annotated[str, AfterValidator(check_schedule)]

_DAY = 86400


def _apprise_url(url: SecretStr) -> SecretStr:
    # Only the shape: loading Apprise's plugins would slow every command. serve and doctor ask Apprise.
    if not re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", url.get_secret_value()):
        raise ValueError('not an Apprise URL; a webhook, for one, is written "jsons://host/path"')
    return url


class ReportSettings(Section):
    every: Every = "0 9 * * *"
    chain_stale_after: Duration = 300


class NotifySettings(Section):
    urls: tuple[Annotated[SecretStr, AfterValidator(_apprise_url)], ...] = ()
    console_url: str | None = None
    check_every: Duration = 5
    retry_after: Duration = 5
    give_up_after: Duration = 3 * _DAY


class RetentionSettings(Section):
    every: Every = "1d"
    attempts: Duration = 30 * _DAY
    free_briefs: Duration = 30 * _DAY
    readings: Duration = 7 * _DAY
    terms: Duration = 90 * _DAY
    reports: Duration = 90 * _DAY


class BackupSettings(Section):
    folder: ConfigPath = Path("backups")
    every: Every = "1d"
    keep: int = Field(default=7, ge=1, strict=True)
