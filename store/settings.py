"""The [store] section, and the building blocks of every other section."""

import math
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_PART = r"(\d+(?:\.\d+)?) ?(ms|[smhdw]) ?"


def parse_duration(value: object) -> float:
    """Seconds, from a number or from text such as "90s", "1h30m" or "7d"."""
    seconds = 0.0
    if isinstance(value, int | float) and not isinstance(value, bool):
        seconds = float(value)
    elif isinstance(value, str) and re.fullmatch(f"(?:{_PART})+", text := value.strip().lower()):
        seconds = sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_PART, text))
    if not 0 < seconds < math.inf:
        raise ValueError(f'{value!r} is not a duration above zero; write it like "90s", "15m", "1h" or "7d"')
    return seconds


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / path.expanduser()


Duration = Annotated[float, BeforeValidator(parse_duration)]
ConfigPath = Annotated[Path, AfterValidator(_beside_config)]


class Section(BaseModel):
    # Values may be secrets, so validation errors leave them out.
    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True, hide_input_in_errors=True)


class StoreSettings(Section):
    path: ConfigPath = Path("data/evidence.db")
