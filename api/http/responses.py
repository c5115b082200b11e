"""Every HTTP error has one shape: {error, message}, and for /brief also `charged`."""

import json
import re
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from store.errors import SecondsourceError


class Error(BaseModel):
    """`error` is a stable code, and `message` is for people. Some errors add fields."""

    model_config = ConfigDict(extra="allow")

    error: str
    message: str


def error_response(error: SecondsourceError, path: str) -> Response:
    content = error.as_json()
    if path == "/brief":
        content.setdefault("charged", False)
    # Escaped to ASCII, because a message may repeat input that UTF-8 cannot encode.
    return Response(json.dumps(content), error.status, error.headers, "application/json")


def explain_errors(app: FastAPI) -> None:
    for kind in (SecondsourceError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _handle)


async def _handle(request: Request, error: Exception) -> Response:
    return error_response(_explained(request, error), request.scope["path"])


def _explained(request: Request, error: Exception) -> SecondsourceError:
    if isinstance(error, SecondsourceError):
        return error
    if isinstance(error, RequestValidationError):
        problems = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5]]
        return SecondsourceError("invalid_request", f"{'; '.join(problems)}.", status=422)
    if isinstance(error, HTTPException):
        headers = dict(error.headers or {})
        message = {
            404: "Nothing is at this address. /llms.txt says what this service offers.",
            405: f"This address does not take {request.method}; it takes {headers.get('Allow')}.",
        }.get(error.status_code, str(error.detail))
        code = re.sub(r"\W+", "_", HTTPStatus(error.status_code).phrase.lower())
        return SecondsourceError(code, message, status=error.status_code, headers=headers)
    # Starlette raises the bug again after this reply, so the server still logs its traceback.
    message = "The service has a bug; its log has the details."
    if "payment-signature" in request.headers:  # the bug may have come after the settlement
        message += " Resend this payment to learn whether it was charged; do not pay again."
        return SecondsourceError("internal_error", message, status=500, charged=None)
    return SecondsourceError("internal_error", message, status=500)
