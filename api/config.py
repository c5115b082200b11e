"""Find and read the configuration."""

import tomllib
from pathlib import Path

from api.files import read_text
from api.settings import Settings


def load(path: Path | None) -> Settings:
    assert path is not None
    return Settings.model_validate(tomllib.loads(read_text(path)), context={"folder": path.resolve().parent})
