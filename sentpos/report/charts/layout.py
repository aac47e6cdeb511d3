"""What all charts share: sizes, colours, the wrapping of text, and the title or caption."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import altair as alt
import polars as pl
from altair.utils.schemapi import debug_mode

from sentpos.errors import InputError

Chart = alt.TopLevelMixin
BLUE, GREY, DARK, FAINT = "#0b62a4", "#8a939b", "#333333", "#ececec"
# The first five, which are all that a paper's chart takes, differ in lightness too.
PALETTE = [BLUE, "#f09012", "#1f1f1f", "#1a9468", "#72204f", "#3b9fd6", "#c8442b", "#7a5c3e"]
DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 4], [1, 4], [4, 4], [8, 2, 1, 2, 1, 2]]
PADDING = 2
EXACT = {"tickRound": False, "translate": 0}
PAPER = {"page": 6.3, "column": 3.03}  # ACL's widths, in inches
TALLEST = 9  # inches, which leaves a caption room on the page
# Helvetica's widths in ems, rounded up. Other letters take 0.56, or 0.73 as capitals.
EMS = {" !,./:;I[\\]fijlt'|": 0.28, "()-r·": 0.34, "cksvxyz": 0.5, "+<=>~≤−": 0.59}
EMS |= {"GOQw": 0.78, "Mm": 0.84, "%@W…—": 1.02}
EM = {char: width for chars, width in EMS.items() for char in chars}
# What stays on one line if it fits: a phrase in brackets, else a word, else a letter.
WORD = "[^ /_-]+[/_-]* *|."
BREAKS = (rf"\([^()]*\)[,:;.]? *|{WORD}", WORD, ".")

# Checking each part against the Vega-Lite schema as it is made takes longer than drawing it.
unchecked = debug_mode(False)


class Layout(NamedTuple):
    """The room for a chart. On paper a unit is a point, and on screen a pixel."""

    size: str
    width: float  # of everything, labels included
    height: float  # of a curve's plot
    font: float
    columns: int  # of panels
    most_lines: int  # more groups than this get a panel each

    @property
    def line(self) -> float:
        """The height of a line of text."""
        return self.font * 1.2

    @property
    def pen(self) -> float:
        """How much thinner than on screen lines are."""
        return self.font / 11

    def measure(self, text: str) -> float:
        """How wide the text's longest line is, at most."""
        return self.font * max(sum(map(_em, line)) for line in text.split("\n"))

    def wrap(self, text: str, width: float) -> str:
        """The text in lines of this width. Nothing is cut, so unlike names stay unlike."""
        lines = [""]
        for piece in self._pieces(text, width, BREAKS):
            if lines[-1] and self.measure((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
        return "\n".join(lines)

    def _pieces(self, text: str, width: float, breaks: Sequence[str]) -> Iterator[str]:
        for piece in re.findall(breaks[0], text, re.S):
            if len(breaks) > 1 and self.measure(piece.rstrip()) > width:
                yield from self._pieces(piece, width, breaks[1:])
            else:
                yield piece

    def lines(self, text: str, width: float) -> list[str]:
        """The same as a list, which is how Vega takes a title of several lines."""
        return [line.rstrip() for line in self.wrap(text, width).split("\n")]


LAYOUTS = {
    "screen": Layout("screen", 760, 250, 11, 4, 8),
    "page": Layout("page", PAPER["page"] * 72 - 3 * PADDING, 140, 8, 4, 5),
    "column": Layout("column", PAPER["column"] * 72 - 3 * PADDING, 105, 7, 2, 3),
}


def room_for(size: str) -> Layout:
    """The layout of that name."""
    if size not in LAYOUTS:
        raise InputError(f"unknown size '{size}'. The sizes are: {', '.join(LAYOUTS)}.")
    return LAYOUTS[size]


def _em(char: str) -> float:
    if unicodedata.east_asian_width(char) in "WF":
        return 1.3
    return EM.get(char) or (0.73 if char.isupper() else 0.56) * (1 if char < "\u0250" else 1.2)


def label(*columns: str) -> pl.Expr:
    """The values of these columns as one line of text."""
    texts = [pl.col(name).cast(pl.String).fill_null("(none)") for name in columns]
    joined = pl.concat_str(texts, separator=" · ") if texts else pl.lit("")
    return joined.str.replace_all(r"\p{Cc}", " ")


def tooltip(*labels: str) -> list[Any]:
    """These fields, and then the estimate with its interval."""
    return [*labels, *(alt.Tooltip(f"{name}:Q", format=".3f") for name in ("mean", "low", "high"))]


def finish(drawn: Any, room: Layout, title: str, *notes: str) -> Chart:
    """Set the type. The title and notes become the description, and on screen the heading too."""
    drawn.description = " ".join(filter(None, [re.sub(r"(?<=[^.?!])$", ".", title), *notes]))
    drawn.usermeta = {"size": room.size}
    if room.size == "screen":
        said = [line for note in notes for line in room._replace(font=12).lines(note, room.width)]
        drawn.title = alt.Title(
            title, subtitle=said, anchor="start", fontSize=15, subtitleColor="#555", offset=8
        )
    else:
        drawn.padding = PADDING
    text = {"labelFontSize": room.font, "titleFontSize": room.font, "titleFontWeight": "normal"}
    text |= {"labelLimit": 0, "titleLimit": 0, "titleLineHeight": room.line}
    drawn.config = {
        "font": "Helvetica, Arial, sans-serif",
        # Vega would move ticks to whole pixels, which on paper is visibly beside their values.
        "axis": text | {"gridColor": FAINT, "gridWidth": room.pen, "tickSize": 3} | EXACT,
        "legend": text
        | {"orient": "top", "offset": 4, "symbolOpacity": 1, "symbolSize": 70 * room.pen**2},
        "header": text | {"labelLineHeight": room.line},
        "text": {"fontSize": room.font, "lineBreak": "\n", "lineHeight": room.line},
        "view": {"stroke": None},
    }
    finished: Chart = drawn
    return finished
