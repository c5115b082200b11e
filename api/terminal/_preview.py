"""What `preview` prints."""

from typing import Any

from api.terminal import printable
from crawler.pages._preview import Preview
from crawler.text.extract import EXTRACTOR_VERSION


def preview_json(found: Preview) -> dict[str, Any]:
    shown: dict[str, Any] = {key: value for key, value in vars(found).items() if key != "text"}
    if text := found.text:
        shown |= {"title": text.title, "body": text.body, "body_sha256": text.sha256, "notices": text.notices}
        shown |= {"extractor": EXTRACTOR_VERSION, "selectors": text.selection and text.selection._asdict()}
    return shown


def show_preview(found: Preview) -> None:
    lines = [found.url, f"Source:  {found.source or 'none allows it, so no crawl would fetch it'}"]
    lines.append(f"Outcome: {found.outcome}" + (f" ({found.reason})" if found.reason else ""))
    if text := found.text:
        lines += [f"SHA-256: {text.sha256}", *(f"Notice:  {notice}" for notice in text.notices), ""]
        for block in text.blocks:
            frame = f"[{' › '.join(block.frame)}] " if block.frame else ""
            lines += (frame + (block.code or text.body[block.start : block.end])).splitlines()
    for line in lines:
        print(printable(line))
