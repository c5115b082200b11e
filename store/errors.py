"""The root of every error that a user or an operator can act on."""

from typing import Any


class SecondsourceError(Exception):
    """Carries a stable code, and a message that names the cause and the remedy.

    Routes answer `status` with `{error, message, **details}`; commands print the message and exit
    with `exit_code`. Anything else that is raised is a bug, and keeps its traceback.
    """

    status = 400
    exit_code = 2

    def __init__(
        self,
        code: str,
        message: str,
        *,
        status: int | None = None,
        exit_code: int | None = None,
        headers: dict[str, str] | None = None,
        **details: Any,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = status or self.status
        self.exit_code = exit_code or self.exit_code
        self.headers = headers or {}
        self.details = details

    def as_json(self) -> dict[str, Any]:
        return {"error": self.code, "message": self.message, **self.details}


class ConfigError(SecondsourceError):
    def __init__(self, message: str) -> None:
        super().__init__("invalid_config", message)


class NotFound(SecondsourceError):
    status = 404

    def __init__(self, message: str) -> None:
        super().__init__("not_found", message)


class StoreError(SecondsourceError):
    """The store is locked, full, damaged, unwritable or from a newer release."""

    status = 503
