"""The [terms] section."""

from store.settings import Section


class TermsSettings(Section):
    pass
