"""The [models] section."""

from store.settings import ConfigPath, Section


class ModelSettings(Section):
    folder: ConfigPath | None = None  # None: the user's Hugging Face cache
