"""Small PDF files, drawn line by line."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def pdf(*pages, password=None):
    """A page is a list of lines, and "" leaves a gap. A line is its text, or (text, size, x, rise)."""
    writer = PdfWriter()
    font = {
        "/Type": "/Font",
        "/Subtype": "/Type1",
        "/BaseFont": "/Helvetica",
        "/Encoding": "/WinAnsiEncoding",
    }
    fonts = {NameObject("/F"): DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})}
    for lines in pages:
        page, drawing, y = writer.add_blank_page(612, 792), "", 750
        for line in lines:
            words, size, x, rise = (line, 10, 50, 0) if isinstance(line, str) else line
            y -= 13 if x == 50 else 0
            drawing += f"BT /F {size} Tf {x} {y + rise} Td <{words.encode('cp1252').hex()}> Tj ET\n"
        stream = DecodedStreamObject()
        stream.set_data(drawing.encode())
        page.replace_contents(stream)
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject(fonts)})
    if password:
        writer.encrypt(password)
    writer.write(file := io.BytesIO())
    return file.getvalue()
