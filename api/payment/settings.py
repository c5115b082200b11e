"""The [payment] section."""

from store.settings import Section


class PaymentSettings(Section):
    pass
