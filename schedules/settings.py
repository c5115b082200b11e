"""The [report], [notify] and [retention] sections."""

from store.settings import Section


class ReportSettings(Section):
    pass


class NotifySettings(Section):
    pass


class RetentionSettings(Section):
    pass
