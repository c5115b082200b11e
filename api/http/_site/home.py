"""The front page: what is sold, and a box to try the outlook."""

from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from api.briefs.contract import MAX_CLAIMS, MIN_CONFIRMED
from api.briefs.routing import MAX_LENGTH, MIN_LENGTH, SUPPORTED
from api.http._callers import costly_rate, count_costly, origin, request_rate
from api.http._site.frame import error_page, page
from api.service import Service
from store.errors import SecondsourceError


async def home_page(request: Request) -> Response:
    service: Service = request.app.state.service
    settings, question = service.settings, request.query_params.get("q")
    outlook = problem = None
    if question is not None:
        try:
            count_costly(request)
            outlook = await service.outlooks.of(question)
        except SecondsourceError as error:
            problem = error
    response = page(
        "home.html",
        problem.status if problem else 200,
        question=question or "",
        query=urlencode({"q": question}),
        outlook=outlook,
        problem=problem,
        examples=await service.outlooks.examples(),
        origin=origin(request),
        subjects=[subject for subject, _ in SUPPORTED.values()],
        price=settings.payment.price if settings.payment else None,
        network=settings.payment.network if settings.payment else None,
        failed_per_day=settings.payment.failed_per_day if settings.payment else None,
        contact=settings.operator.contact,
        history=list(settings.chains.configured()) if settings.public.history else [],
        claims=(MIN_CONFIRMED, MAX_CLAIMS),
        length=(MIN_LENGTH, MAX_LENGTH),
        rates=(request_rate(settings.limits), costly_rate(settings.limits)),
    )
    response.headers.update(problem.headers if problem else {})
    if question is None:
        del response.headers["X-Robots-Tag"]
    return response


async def free_brief(request: Request) -> Response:
    """The button of a free service: make the brief, and go to its page."""
    service: Service = request.app.state.service
    try:
        if service.settings.payment is not None:
            message = "Briefs are sold here. Buy one from /brief with an x402 client."
            raise SecondsourceError("not_free", message, status=403)
        count_costly(request)
        brief = await service.briefs.answer(request.query_params.get("q"), origin=origin(request))
    except SecondsourceError as error:
        return error_page(error)
    return RedirectResponse(f"/briefs/{brief.id}", 303)
