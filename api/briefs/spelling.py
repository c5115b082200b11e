"""A question in one plain spelling, so that the scope rules need not list case, accents and typos."""

import re
import unicodedata
from functools import lru_cache

# The words that routing turns on. A word one slip away from one of these is read as it.
_KEY_WORDS = """
    ethereum mainnet supply totalsupply circulation circulating outstanding current currently latest
    facilitator facilitators definition explain meaning tomorrow yesterday predict prediction forecast
    projection regulation regulations legislation illegal recommend investing investment should announced
    announcement sepolia testnet solana arbitrum optimism polygon avalanche bitcoin classic
""".split()  # noqa: SIM905
# Short words have too many real neighbours, so only swapped letters are mended.
_SHORT_WORDS = ("base", "gas", "usdc", "gwei", "limit", "price", "x402", "what", "legal", "will", "news")
_REAL_WORDS = {"supple", "mailnet", "latent", "leaning", "moaning", "inverting", "infesting", "protection"}
_SPELLINGS = {
    "whats": "what is",
    "wats": "what is",
    "wat": "what",
    "wut": "what",
    "hows": "how is",
    "whos": "who is",
    "gonna": "going to",
    "rn": "right now",
    "atm": "right now",
    "tmrw": "tomorrow",
    "u": "you",
    "gass": "gas",
    "basefee": "base fee",
    "basefeepergas": "base fee",
    "gaslimit": "gas limit",
    "gasprice": "gas price",
    "totalsupply": "total supply",
    "marketcap": "market cap",
    "orderbook": "order book",
    "gasfee": "gas fee",
    "gasfees": "gas fees",
    "ethereums": "ethereum 's",
}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\bx[ -]?4[o0]2", "x402"),
        (r"\b(what|how|who|where|that|it|there)'s\b", r"\1 is"),
        (r"'ll\b", " will"),
        (r"\bwon'?t\b", "will not"),
        (r"n't\b", " not"),
        (r"'(?:m|d|re|ve)\b", ""),
        (r"\bmain[ -]net\b", "mainnet"),
        (r"\btest[ -]net\b", "testnet"),
        (r"\busd[ -]?coins?\b", "usdc"),
        (r"\busdc\.e\b", "usdce"),
        (r"\blayer[ -]?(?:1|one)\b", "l1"),
        (r"\blayer[ -]?(?:2|two)\b", "l2"),
        (r"[,;:?!.]+(?:\s|$)|\s[-–—]+\s|—", " , "),
    )
]
_TOKEN = re.compile(r"(?<=\w)'s\b|[^\W_]+|(?<= ),(?= )")
# snake_case, camelCase, and a path such as /weather/forecast.
_CODE = re.compile(r"\b[A-Za-z]\w*_\w+|\b[a-z]{2,}[A-Z][a-z]\w*|(?<![\w/:])/[A-Za-z][\w/:-]*")


def without_code(question: str) -> str:
    """With "identifier" for each name from code, whose parts are not the asker's own words."""
    return _CODE.sub("identifier", question)


def fold(question: str) -> str:
    """Lower case and single spaces, without accents, invisible characters or typographic punctuation."""
    if not question.isascii():
        letters = unicodedata.normalize("NFKD", re.sub("[‘’´ʼ]", "'", question))
        question = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(question.casefold().replace("‐", "-").split())


def plain(question: str) -> str:
    """Words with one space between them. `'s` is a word, and `,` stands for every break between clauses."""
    text = fold(question)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return " ".join(map(_respelt, _TOKEN.findall(text))).strip(", ")


def any_of(patterns: str) -> re.Pattern[str]:
    """Matches whole words in `plain` text. Each line is one or more alternatives."""
    return re.compile(rf"(?<![\w'])(?:{'|'.join(line.strip() for line in patterns.strip().splitlines())})\b")


def one_slip(a: str, b: str) -> bool:
    """One letter added, dropped or changed, or two neighbours swapped."""
    if abs(len(a) - len(b)) > 1:
        return False
    at = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    a, b = a[at:], b[at:]
    return a[1:] == b or a == b[1:] or a[1:] == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


@lru_cache(maxsize=4096)
def _respelt(word: str) -> str:
    if word not in _SPELLINGS and word not in _KEY_WORDS and word not in _REAL_WORDS:
        swapped = [key for key in _SHORT_WORDS if sorted(key) == sorted(word)]
        # A plural is no slip: "predicts" and "meanings" keep their own sense.
        keys = [key for key in _KEY_WORDS if len(word) > 4 and key[0] == word[0] and word != f"{key}s"]
        word = next((key for key in swapped + keys if one_slip(word, key)), word)
    if re.fullmatch(r"eth[ei]?r[ei]{0,2}[uao]?m", word):
        return "ethereum"
    if match := re.fullmatch(r"fa[cs]{1,2}[aei]l{1,2}[aei]?t{1,2}at[eo]r(s?)", word):
        return f"facilitator{match[1]}"
    return _SPELLINGS.get(word, word)
