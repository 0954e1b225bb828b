"""Text that is safe in a CSV file."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def inert(text: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS) else text
