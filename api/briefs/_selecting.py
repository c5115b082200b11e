"""What the index offers for a question. The same index, models and question give the same choice."""

from collections import OrderedDict
from typing import NamedTuple

from api.briefs._turns import in_turn
from api.briefs.answers.search import Selection, select
from crawler.facts.index import is_read_by
from crawler.reading.models import MISSING, Models, load
from crawler.reading.settings import ModelSettings
from store import facts
from store.database import Store

UNREAD = "The models have not read the documents yet, so rules alone find less. Run `secondsource crawl`."
_KEPT = 256


class Selected(NamedTuple):
    selection: Selection | None  # None while the index is empty
    models: Models | None  # those that read both the index and the question
    notice: str | None


_known: OrderedDict[tuple[str, Store, str | None, Models | None], Selected] = OrderedDict()


async def selected(question: str, store: Store, settings: ModelSettings | None) -> Selected:
    models = load(settings or ModelSettings())
    key = question, store, facts.fingerprint(store), models
    found = _known.pop(key, None) or await in_turn(_select, question, store, models)
    _known[key] = found
    if len(_known) > _KEPT:
        _known.popitem(last=False)
    return found


def _select(question: str, store: Store, models: Models | None) -> Selected:
    with facts.one_index(store):
        if not facts.size(store):
            return Selected(None, None, None if models else MISSING)
        if models and is_read_by(store, models):
            return Selected(select(question, store, models), models, None)
        return Selected(select(question, store), None, UNREAD if models else MISSING)
