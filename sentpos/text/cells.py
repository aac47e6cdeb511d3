"""Keep a spreadsheet from running a CSV cell as a formula, in a way that can be undone."""

import re

# Text that already looks guarded gets one more apostrophe, so that reading is the exact inverse.
FORMULA = re.compile(r"(?![-+]?[0-9.]+\Z)'*(\s*[=+\-@]|[\t\r])")


def guard(text: str) -> str:
    """The text, after an apostrophe if it starts like a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def unguard(row: list[str]) -> list[str]:
    """The texts that `guard` was given."""
    if "\0'" not in "\0".join(["", *row]):  # quicker than a look at each of many cells
        return row
    return [cell[1:] if cell[:1] == "'" and FORMULA.match(cell, 1) else cell for cell in row]
