"""The word classes of the first fact-checker. Its successor reads with `crawler.reading`."""


def listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _classes(text: str) -> dict[str, str]:
    """Each phrase of "a, b; c, d", with the first of its group."""
    groups = [[phrase.strip() for phrase in group.split(",")] for group in text.split(";")]
    return {phrase: group[0] for group in groups for phrase in group}


MODALS = _classes("must; shall; should; may; can; might; could; will; would")
BOUNDS = _classes(
    "at most, up to, no more than, not more than, a maximum of, ≤, <=;"
    "at least, no less than, not less than, no fewer than, a minimum of, ≥, >=;"
    "more than, greater than, in excess of, >; less than, fewer than, <;"
    "about, approximately, roughly, around, circa, approx, ~, ≈; nearly, almost; exactly, precisely;"
    "over; under; above; below; within; before, prior to; after; until; since; no later than;"
    "no earlier than; on average; once; twice; hourly; daily; weekly; monthly; quarterly; annually, yearly;"
    "semi-annually, semiannually"
)
NEGATIONS = _classes("not; no; never; none; neither; nor; without; nothing; nobody; no longer")
# Words that limit, condition or merely report a statement. Nothing is cut from a sentence that has one.
LIMITERS = _classes(
    "if; unless; when, whenever; where; while; provided that, providing that, as long as; provided; assuming;"
    "subject to; pending; except, excluding, other than, apart from; only, solely; whether; either; or; all;"
    "every, each; any; some; most; many; few; always; usually; typically; generally; often; sometimes;"
    "rarely; possibly; probably; likely; unlikely; potentially; allegedly; reportedly; apparently;"
    "according to; said, says; claimed; alleged, alleges; denied, denies; believed, believes;"
    "expected, expects; estimated; projected; forecast; planned; proposed; preliminary; unaudited;"
    "provisional; tentatively; conditionally; formerly; previously; initially; partly, partially; falsely;"
    "wrongly; optional; required; say; believe; allege; expect; argue; argues; argued; suggest; suggests;"
    "suggested; think; thinks; thought; assume; assumes; assumed; insist; insists; insisted; contend;"
    "contends; contended; predict; predicts; predicted; warn; warns; warned; suspect; suspects; suspected"
)
QUALIFIERS = MODALS | BOUNDS | NEGATIONS | LIMITERS
OPENERS = listed("if unless when where while before after until since once within under")

ARTICLES = listed("the a an")
BE = listed("is are was were be been being")
AUXILIARIES = BE | listed("has have had do does did")
LINKS = listed(
    "of in on at by for from to with into onto as per between among across through during against near via "
    "than and but that which who whose whom because so whereas versus vs"
)
PRONOUNS = listed("it its they their he his she her this these those that such both")
LABELS = listed(
    "phase version section article clause rule tier class series type stage level grade model line route "
    "unit block building room chapter table figure step part zone site ward gate platform runway number"
)
IRREGULAR_PAST = listed(
    "became began bought broke brought built chose cut drew drove fell flew found gave grew held kept laid "
    "led left lent lost made met paid ran rose sank sent shut sold spent stood struck took went withdrew won "
    "wrote put got dug taught undertook underwent oversaw upheld rebuilt repaid"
)
# Verbs that only tie a subject to its value.
LIGHT_VERBS = listed(
    "stand stands stood total totals totalled totaled amounts amounted equal equals equalled came comes"
)
# What these report is true of a period or a group, which therefore cannot be left out.
MEASURING = listed(
    "rose fell grew increased decreased declined dropped reduced cut lowered improved doubled halved "
    "tripled gained lost earned reached averaged totalled totaled stood ranked led remained exceeded cost "
    "first last best worst largest smallest highest lowest biggest top record more less fewer"
)
# What these set up holds only where, and for whom, the sentence says.
RULING = listed(
    "banned waived approved allowed permitted prohibited exempted suspended restricted closed authorised "
    "authorized licensed recommended raised capped limited cleared certified"
)
UNDOING = listed(
    "later subsequently then overturned reversed quashed annulled cancelled canceled revoked rescinded "
    "withdrawn retracted repealed superseded void false untrue disputed"
)
CAUSAL = listed("because caused causes causing due owing thanks therefore so led resulted driven reflecting")
VAGUE_TIMES = listed(
    "spring summer autumn fall winter soon shortly later early late mid recently next coming quarter half "
    "eventually year-end q1 q2 q3 q4"
)
OPPOSITES = [
    (listed(one), listed(other))
    for one, other in (
        ("rose rises grew grows increased increases raised gained up", "fell falls decreased decreases "
         "declined dropped reduced reduces lowered lost cut down"),
        ("approved approves accepted accepts accept passed upheld granted", "rejected rejects reject failed "
         "refused overturned dismissed"),
        ("allowed allows permitted permits", "prohibited prohibits forbidden banned bans"),
        ("higher larger longer older faster more highest largest maximum", "lower smaller shorter younger "
         "newer slower less fewer lowest smallest minimum"),
        ("opened opens open began started", "closed closes ended"),
        ("bought acquired buys imports imported", "sold sells exports exported"),
        ("profit surplus won", "loss deficit lost"),
        ("includes included include", "excludes excluded exclude"),
        ("enabled", "disabled"), ("senior", "junior subordinated"), ("fixed", "floating variable"),
        ("gross", "net"), ("north", "south"), ("east", "west"), ("positive", "negative"),
    )
]  # fmt: skip


def opposed(one: str, other: str) -> bool:
    if any(one == prefix + other or other == prefix + one for prefix in ("un", "non", "non-", "in", "dis")):
        return True
    return any((one in a and other in b) or (one in b and other in a) for a, b in OPPOSITES)
