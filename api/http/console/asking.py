"""Ask a question, and read a brief. The operator pays nothing."""

from typing import Annotated

from fastapi import Form, Request, Response
from fastapi.concurrency import run_in_threadpool

from api.http.console.frame import go_to, operator_router, page
from api.http.routes.depends import CurrentService
from store import briefs, lookups
from store.errors import NotFound, SecondsourceError

router = operator_router()


@router.get("/ask")
def ask_form(request: Request) -> Response:
    return page(request, "ask.html", question="", type="", problem="")


@router.post("/ask")
async def ask(
    request: Request,
    service: CurrentService,
    q: Annotated[str, Form()] = "",
    type: Annotated[str, Form()] = "",
) -> Response:
    try:
        brief = await service.briefs.answer(q, type or None)
    except SecondsourceError as error:
        return await run_in_threadpool(
            page, request, "ask.html", error.status, question=q, type=type, problem=error.message
        )
    return go_to(f"/console/briefs/{brief.id}")


@router.get("/briefs/{id}")
def one_brief(request: Request, service: CurrentService, id: str) -> Response:
    from api.http.console import _conflicts

    brief = briefs.get(service.store, id)
    if brief is None:
        raise NotFound("No brief has this id. Free briefs are kept only as long as [retention] says.")
    return page(
        request,
        "brief.html",
        brief=brief,
        sale=lookups.sale_of(service.store, id) if brief["charged"] else None,
        conflicts=_conflicts.quoted_in(service.store, brief) if brief["status"] == "fail" else [],
    )
