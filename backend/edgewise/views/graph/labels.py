"""Names as they are drawn. The page's ui/format.ts does the same."""

LONGEST_LABEL = 32
KEPT_END = 11


def shortened(name: str) -> str:
    """Without its middle if it would crowd out the picture: names differ most at their ends."""
    if len(name) <= LONGEST_LABEL:
        return name
    return f"{name[: LONGEST_LABEL - KEPT_END - 1]}…{name[-KEPT_END:]}"
