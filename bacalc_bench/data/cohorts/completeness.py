"""Whether a public file is all there, as far as its format can tell."""

import struct

XPT_RECORD = 80
XPT_VARIABLES = b"HEADER RECORD*******NAMESTR HEADER RECORD!!!!!!!"
XPT_ROWS = b"HEADER RECORD*******OBS     HEADER RECORD!!!!!!!"
# Each variable is described in this many bytes, of which the fifth and sixth give its width.
XPT_DESCRIPTION = 140
XPT_WIDTH_AT = 4
# A full line of a mortality file. Blanks at its end may be left off.
MORTALITY_LINE = 48
SAS_START = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
SAS_SMALLEST_HEADER = 1024
# Where a SAS data set's header says how it is laid out, and the value by which it says "wide".
SAS_WORD_SIZE_AT = 32
SAS_ALIGNMENT_AT = 35
SAS_BYTE_ORDER_AT = 37
SAS_SIZES_AT = 196
SAS_WIDE = 0x33


def is_whole_xpt(content: bytes) -> bool:
    """Whether a SAS transport file ends with a whole row, padded with blanks to a whole record.

    The format does not count its rows, so a cut at the end of both a row and a record cannot be seen.
    """
    variables_at = content.find(XPT_VARIABLES)
    rows_at = content.find(XPT_ROWS)
    if len(content) % XPT_RECORD != 0 or not 0 <= variables_at < rows_at:
        return False
    descriptions = content[variables_at + XPT_RECORD : rows_at]
    row_width = 0
    for position in range(len(descriptions) // XPT_DESCRIPTION):
        (width,) = struct.unpack_from(">H", descriptions, position * XPT_DESCRIPTION + XPT_WIDTH_AT)
        row_width += width
    size_of_rows = len(content) - rows_at - XPT_RECORD
    if not 0 < row_width <= size_of_rows:
        return False
    padding = content[len(content) - size_of_rows % row_width :]
    return len(padding) < XPT_RECORD and not padding.strip(b" \0")


def is_whole_mortality_file(content: bytes, people: int) -> bool:
    """Whether a linked mortality file has a whole line for each of a cycle's people."""
    lines = content.splitlines()
    if len(lines) < people:
        return False
    return content.endswith((b"\n", b"\r")) or len(lines[-1]) >= MORTALITY_LINE


def is_whole_sas7bdat(content: bytes) -> bool:
    """Whether a SAS data set has all the pages that its header counts."""
    if len(content) < SAS_SMALLEST_HEADER:
        return False
    byte_order = "<" if content[SAS_BYTE_ORDER_AT] == 1 else ">"
    count_format = "q" if content[SAS_WORD_SIZE_AT] == SAS_WIDE else "i"
    padding = 4 if content[SAS_ALIGNMENT_AT] == SAS_WIDE else 0
    header_size, page_size, pages = struct.unpack_from(f"{byte_order}ii{count_format}", content, SAS_SIZES_AT + padding)
    return bool(len(content) >= header_size + page_size * pages)
