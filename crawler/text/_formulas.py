"""Write each formula once, in a line: 10^6, 1/8, √(2)."""

import re

from selectolax.lexbor import LexborNode

from crawler.text._visible import drop

# Each holds a formula twice or more: as MathML, as drawn, and as its source.
_MATH = r"math, m\:math, mml\:math"
_DRAWN = ".MathJax, .MathJax_Display, .MathJax_CHTML, .MathJax_SVG, .MathJax_SVG_Display, .MJXc-display"
_FORMULA = f".katex, mjx-container, .mwe-math-element, {_DRAWN}, {_MATH}"
_SOURCE = "script[type^='math/tex'], img.math, img.latex"
_SHAPES = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munderover": "{}_{}^{}",
    "munder": "{}_{}",
    "mover": "{}^{}",
    "mfrac": "{}/{}",
    "mroot": "{}^(1/{})",
}
_SEPARATORS = {"mtable": "; ", "mtr": ", ", "mfenced": ", "}
_INVISIBLE_OPERATORS = {0x2061: None, 0x2062: "·", 0x2063: ",", 0x2064: "+"}
_ATOM = re.compile(r"[-−+]?(?:\d+(?:[.,]\d+)*|[^\W\d]+)|\([^()]*\)|.")


def rewrite_formulas(root: LexborNode) -> None:
    """Before hidden text is dropped, since the readable form of a formula is often the hidden one."""
    found = root.css(f"{_FORMULA}, {_SOURCE}")
    if not found:
        return
    drop(root.css(".MathJax_Preview"))
    formulas, done = set(root.css(_FORMULA)), set[LexborNode]()
    for source in root.css(_SOURCE):
        if _element_before(source) not in formulas:
            source.insert_before(source.attributes.get("alt") or source.text())
    for node in found:
        if node in done or node not in formulas:
            continue
        done.update(node.css(_FORMULA))
        if (math := node.css_first(_MATH)) is not None:
            words = _linear(math).translate(_INVISIBLE_OPERATORS).strip()
        else:  # only drawn, and stacked parts are in no reading order
            words = "[formula]" if node.css_first(".vlist, svg, mjx-math") else node.text()
        node.insert_before(f" {words} " if math and math.attributes.get("display") == "block" else words)
        drop([node])


def grouped(words: str) -> str:
    return words if _ATOM.fullmatch(words := words.strip()) else f"({words})"


def _element_before(node: LexborNode) -> LexborNode | None:
    before = node.prev
    return before.prev if before and before.is_text_node and not before.text().strip() else before


def _name(node: LexborNode) -> str:
    return (node.tag or "").rpartition(":")[2]


def _linear(node: LexborNode, depth: int = 0) -> str:
    tag = _name(node)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth > 50:
        return f" {node.text().strip()} " if tag in ("mtext", "mspace") else node.text().strip()
    parts = [_linear(child, depth + 1) for child in children]
    if (shape := _SHAPES.get(tag)) and shape.count("{}") == len(parts):
        return shape.format(*map(grouped, parts))
    joined = node.text(deep=False).strip() + parts[0]
    for before, child, part in zip(children, children[1:], parts[1:], strict=False):
        # KaTeX writes 10^6 as 1 and 0^6, so digits join. But 2 and a half is not 21/2.
        same_number = _name(before) == "mn" and _name(child) in ("mn", "msup", "msub", "msubsup")
        digits = joined[-1:].isdigit() and part[:1].isdigit() and not same_number
        joined += (
            _SEPARATORS.get(tag, " " * (digits or (_name(before) in _SHAPES and part[:1].isalnum()))) + part
        )
    return {"msqrt": f"√({joined})", "mfenced": f"({joined})"}.get(tag, joined)
