"""Lists and counts as they read in a sentence."""

from collections.abc import Iterable


def listing(names: Iterable[str], most: int = 6) -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    words = list(dict.fromkeys(names))
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{share:.0%}"
