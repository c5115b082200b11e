"""What a question is about: x402, or one of the on-chain values. The rules read `spelling.plain` text."""

import re

from api.briefs.model import QuestionType
from api.briefs.refusals import Context
from api.briefs.spelling import any_of, one_slip

# These need their punctuation, so they are sought in `spelling.fold` text.
_X402_NAMES = re.compile(r"""(?x)
    \bpayment[-_](?:required|signature|response|identifier)\b | \bx-payment\b | \bextension-responses\b
    | (?<![\w/])/(?:verify|settle|supported|discovery)\b | \bbazaar\.\w | \bextra\.[a-z]{3} | \bx402
    | \b(?:invalid_(?:exact|upto|payload|scheme|payment)|insufficient_funds|unsupported_scheme)
""")
_X402_WORDS = any_of(r"""
    x402\w*|(?:http|status(?: code)?) 402|402 (?:response|status|reply|challenge|payment|error|body|header)s?
    payto|maxtimeoutseconds|maxamountrequired|payment(?:requirements?|payload|required)|outputschema|siwx
    (?:settle|settlement|verify)response|invalidreason|errorreason|assettransfermethod|feepayer|routetemplate
    (?:upto|exact|deferred|batch settlement) (?:\w+ )?schemes?|schemes? (?:upto|exact)|sign in with x
    upto (?:payment|authori[sz]ation|settlement)s?|(?:under|in|with|does|is) upto|exact (?:evm|svm)
    (?:eip|erc) ?3009|transferwithauthorization|payment payload|offer (?:and )?receipt
    payment (?:required|signature|response|identifier) (?:header|extension)|accepts (?:array|field|list)
    bazaar (?:extension|discovery|catalog\w*|listing|layer)|(?:eip2612|erc20approval)gassponsoring
""")
# Ordinary words too, so they mean x402 only beside one of its working parts.
_X402_HINTS = any_of(r"bazaar|permit2|(?<!area code )402|upto|resource server|caip ?2|payment requirements")
_FACILITATOR = any_of(r"facilitators?")
_HUMAN_FACILITATOR = any_of(r"workshops?|meetings?|groups?|training|career|jobs?|hire|therapy|class(?:room)?")
_MECHANICS = any_of(r"""
    headers?|fields?|schemes?|payloads?|endpoints?|routes?|middleware|extensions?|servers?|clients?|sdks?
    requests?|responses?|status|codes?|errors?|nonces?|signatures?|sign(?:s|ed|ing)?|authori[sz]\w+|v[12]
    settle\w*|verif\w+|identifiers?|ids?|values?(?! of)|characters?|strings?|formats?|parameters?|json|schema
    upto|exact|permit2|eip ?\d+|erc ?\d+|caip|bazaar|mcp|a2a|apis?|transports?|versions?|receipts?|spec|hooks?
    specification|requirements?|payto|max[a-z]{8,}|valid\w+|timeouts?|expir\w+|retr(?:y|ies|ied)|replay\w*
    returns?|reject\w*|accepts?|checks?|configur\w+|specif(?:y|ies|ied)|encod\w+|decimals|atomic|units
    buyers?|sellers?|payers?|amounts?|resources?|funds|paywall\w*|catalog\w*|402|denominated
    facilitators? (?:\w+ )?(?:do|pays?|holds?|submits?|sponsors?|covers?|sends?|broadcasts?|takes?|keeps?)
    facilitators? (?:handles?|supports?|charges?)|(?:chains?|networks?) will|must|issuedat
    used to (?:sell|buy|charge)|private keys?
""")

_GAS = any_of(r"""
    gas|base fees?|gwei|(?:transaction|tx|network|block) (?:fees?|costs?)|fees|fee (?:level|reading|per)
    (?:pricey|expensive|costly|cheap|costs?) (?:\w+ ){0,3}to transact
""")
_SUPPLY = any_of(r"""
    supply|supplies|circulat\w+|outstanding|issued|issuance|minted|exists?|existence|out there|float
    how (?:much|many) (?:\w+ )?usdc|how much (?:usdt|dai|weth|eurc|pyusd)
    (?:total|amount|number|quantity) (?:of )?(?:\w+ )?usdc|usdc total
    how many dollars (?:of|in) usdc|(?:has|is there) (?:more|less|the most) usdc
""")
_SUPPLY_OF_SOMETHING = any_of(r"(?:supply|circulat\w+) of|eth\w* (?:\w+ )?supply|total supply")
_LIVE = any_of(r"now|current|currently|latest|live|today|moment|at present")
_OTHER_NETWORKS = any_of(r"""
    testnets?|devnets?|sepolia|goerli|holesky|hoodi|ropsten|rinkeby|kovan|classic|ethw|pow|84532|11155111
    solana|arbitrum|arb|optimism|op|polygon|matic|avalanche|avax|bnb|bsc|binance|tron|bitcoin|btc|cardano|sui
    aptos|stellar|algorand|hedera|celo|gnosis|fantom|zksync|starknet|linea|scroll|blast|mantle|unichain|zora
    cosmos|noble|polkadot|ton|xrp|xrpl|sei|monad|berachain|hyperliquid|world chain|(?:on|of) near
    (?:all|every|other|across)(?: \w+)? (?:chain|network|blockchain)s?(?<!both chains)|global(?:ly)?|worldwide
""")
_OTHER_TOKENS = any_of(r"usdt|tether|dai|usdbc|usdce|eurc|pyusd|weth|wbtc|cbbtc|steth|usds|usde|bridged")
# A brief gives the present value, and neither its past, its causes nor the cost of an action.
_NOT_A_READING = any_of(r"""
    why|explain|defin\w+|mean(?:s|ing)?|works?|calculated|computed|determined|burn\w*|refund\w*|difference
    reduce|save|avoid|lower my|optimi[sz]\w+|priority|tips?|blobs?|gas used|used gas|opcodes?|sstore
    was(?! wondering)|were|ago|yesterday|histor\w+|since|ever|average|median|peak|highest|lowest|record
    (?:last|past) (?:\w+ )?(?:hour|day|week|month|year)s?|(?:in|during) (?:19|20)\d\d|block (?:number )?\d+
    (?:mon|tues|wednes|thurs|fri|satur|sun)days?|noon|midnight|earlier|overnight|previous(?:ly)?
    changed?|grown?|growth|locked|held|frozen|blacklisted|backed|backing|supply chain
    (?:i|we|to) supply|(?:used|good|needed) for(?= ,|$)|purpose|point of|stands? for
""")

_ETHEREUM = r"ethereum|(?<!in )(?<!much )eth(?:er)?|(?<!base )(?:mainnet|l1)|(?:chain(?: ?id)?|eip155) 1"
_BASE = (
    r"(?:on|for|of|in|at|from|about|using|and|or|vs|versus|than) base(?! fee)"
    r"|on base|(?<!the )base(?= ,|$)|8453"
    r"|base (?:'s|base|gas|block(?:chain)?|chain|network|mainnet|l2|rollup)"
    r"|base (?:current|latest|transaction|tx|gwei)"
    r"|(?:is|does|has) base(?! fee)|base (?:is|has|fees)"
    r"|basechain|coinbase (?:'s )?(?:l2|rollup|chain|base)|^base(?! fee)"
)
_CHAINS: dict[QuestionType, re.Pattern[str]] = {"eth_gas": any_of(_ETHEREUM), "base_gas": any_of(_BASE)}
# Mentions of a chain that do not ask about it.
_ASIDES = any_of(r"""
    (?:not|rather than|instead of) (?:on |for |the )*(?:base(?! fee)|ethereum|eth|l1|mainnet)(?: mainnet| l1)?
    (?:ethereum|eth)(?: 's)? (?:l2|rollup)|(?:l2|rollup) (?:on|of) ethereum
""")
# After these comes the name of a chain, a token or a holder; one that is not known here is not ours.
_NAME_SLOT = re.compile(
    r"\b(?:on|of|in|for|by|at|to|into|inside) (?:the |an? |my |this )?(\w+)"
    r"|(\w+)(?= 's| (?:mainnet|l1|l2|chain|network|total supply|supply|usdc)\b)"
)
_KNOWN = frozenset(
    """
    a about above according across actual actually again ah all allowed also altogether am amount amounts an
    and any anyone applies appreciate approx approximately are around as ask at atomic available base
    basechain based basic be been being below big billion block blockchain blockchains blocks both brief busy
    by call called can cap capacity carry ceiling chain chainid chains charge charged charges charging cheap
    check checked cheers circle circles circulate circulates circulating circulation coin coinbase coins
    combined compare confirm confirmed congested congestion contract cost costing costly costs could count
    cross curious current currently data day days denominated deployed display do does dollars dude each eip
    eip155 eip1559 enforced entire erc erc20 eth ether ethereum evidence exact exactly execution exist
    existence existing exists expensive expressed far fast fee fees fetch figure figures find fit fits float
    floating for fresh from full function gas get gimme give gives go going got grab guys gwei has have head
    header hello help here hey hi high higher hold holds honestly how i id if in independent info information
    instant is issuance issued it its just kind kindly know l1 l2 large last latest let level levels like
    limit limits live living lol look looking looks lookup low lower main mainnet mainnets many max maximum me
    measured million mined minimum minted minute moment more most much must my native natively need needed
    network networks new newest newly node nodes not now number numbers numeric obtain of official ok okay on
    onchain one only or out outstanding over overall pay paying payment payments per please pls plus plz
    precise precisely present presently prevailing price priced prices pricey produced proof provide pull
    purposes quantity query question quick quickly quote rate rates rather raw read reading readings real
    really realtime recent report reported required result retrieve return returned returns right rollup
    roughly rpc running s same say says second see send sending set show sit sits sitting situation size
    snapshot so some source sources specifically stablecoin stand standard stands state stats status steep
    still straight such sum supplies supply take tell terms than thank thanks that the there these things this
    thx time to today together token tokens top total tracker transact transacting transaction transactions
    transfer two tx type typical under unit units up update us usdc use using usual value values verified
    verify versus very via vs want was way we wei what whatever where whether which whole will wise with
    wonder wondering would x402 yo you
    """.split()  # noqa: SIM905
)
_USDC_CONTRACTS = ("0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48", "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913")


def x402_context(folded: str, text: str, *, declared: bool) -> Context:
    """`declared`: the asker said that it is about x402, which is believed if it names a working part."""
    parts = _MECHANICS.search(text)
    names = {*_X402_NAMES.findall(folded), *_X402_WORDS.findall(text)}
    hinted = _X402_HINTS.search(text) and _MECHANICS.search(_X402_HINTS.sub("", text, count=1))
    if names - {"x402"} or hinted or (parts and declared):
        return Context.MECHANICS
    if names or (_FACILITATOR.search(text) and not _HUMAN_FACILITATOR.search(text)):
        return Context.MECHANICS if parts else Context.X402
    return Context.NONE


def asks_live_value(text: str) -> bool:
    """Whether a question that mentions x402 wants a reading, as in "gas on Base now, for x402?"."""
    value = re.search(r"\b(?:gas (?:price|limit|fees?|on)|base fee|usdc supply|supply of usdc)\b", text)
    return bool(value and _LIVE.search(text) and not re.search(r"\b(?:who|pays?|sponsor\w*|covers?)\b", text))


def asks_other_network(text: str) -> bool:
    """An on-chain value, but of a chain or a token that is not read here."""
    if _SUPPLY.search(text):
        other_token = "usdc" not in text and _SUPPLY_OF_SOMETHING.search(text)
        return bool(other_token or _OTHER_NETWORKS.search(text) or _OTHER_TOKENS.search(text))
    return bool(_GAS.search(text) and _OTHER_NETWORKS.search(text))


def onchain_types(text: str) -> list[QuestionType]:
    """Each reading that the question asks for. Both kinds of gas, when it leaves the chain open."""
    if _NOT_A_READING.search(text) or _names_a_stranger(text):
        return []
    types: list[QuestionType] = []
    if re.search(r"\busdc\b", text) and _SUPPLY.search(text):
        types.append("usdc_supply")
    if _GAS.search(text):
        asked = _ASIDES.sub("", text)
        if _CHAINS["eth_gas"].search(asked):
            asked = re.sub(r"\bbase (?:gas (?:fee|price)|fees)", "base fee", asked)
        named = [kind for kind, chain in _CHAINS.items() if chain.search(asked)]
        types += named or (list(_CHAINS) if re.search(r"base fee|gwei|gas limit", text) else [])
    return types


def _names_a_stranger(text: str) -> bool:
    """The clauses that ask for the value may hold one unknown word, unless it stands where a name would."""
    subject = (_GAS, _SUPPLY, *_CHAINS.values())
    asking = " , ".join(c for c in text.split(" , ") if any(pattern.search(c) for pattern in subject))
    unknown = {word for word in re.findall(r"\w+", asking) if not _is_known(word)}
    names = {after or before for after, before in _NAME_SLOT.findall(asking)}
    return len(unknown) > 1 or bool(unknown & names)


def _is_known(word: str) -> bool:
    if word in _KNOWN or word in _USDC_CONTRACTS or word in ("1", "2", "20", "1559", "8453"):
        return True
    return len(word) > 4 and any(
        len(known) > 4 and known[0] == word[0] and one_slip(word, known) for known in _KNOWN
    )
