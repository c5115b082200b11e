"""Health, the contract and what can be asked."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from api.http._site.frame import wants_page
from api.http._site.home import free_brief, home_page
from api.http.routes.depends import CurrentService
from api.http.terms import agent_guide, contract_text

router = APIRouter()


@router.get("/health")
@router.head("/health", include_in_schema=False)
async def health() -> dict[str, str]:
    """200 as soon as the service can answer. /freshness says whether its evidence is current."""
    return {"status": "ok"}


@router.get("/contracts/brief-verified", response_class=PlainTextResponse)
async def contract(service: CurrentService) -> str:
    """What a verified brief promises, with this service's official publishers and contact."""
    return contract_text(service.settings)


@router.get("/llms.txt", response_class=PlainTextResponse)
async def guide(service: CurrentService) -> str:
    """What can be asked, and how."""
    return agent_guide(service.settings)


@router.get("/", include_in_schema=False)
async def front(request: Request, service: CurrentService) -> Response:
    if wants_page(request):
        return await home_page(request)
    return PlainTextResponse(agent_guide(service.settings), headers={"Vary": "Accept"})


router.add_api_route("/", free_brief, methods=["POST"], include_in_schema=False)
