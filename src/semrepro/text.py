"""Counts and lists as messages and the report print them."""

from collections.abc import Collection, Iterable


def format_count(count: int, noun: str, plural: str = "") -> str:
    """As in "1 seed" and "1,200 seeds". `plural` replaces the default of `noun` + "s"."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def format_seed_share(holds: Collection[float]) -> str:
    """As in "198 of 200 seeds", from one truth value per seed."""
    return f"{sum(holds):,.0f} of {format_count(len(holds), 'seed')}"


def format_list(items: Iterable[object], limit: int = 12, *, quoted: bool = False) -> str:
    """The first `limit` items, separated by commas, then the number omitted: "a, b and 3 more"."""
    texts = [f"'{item}'" if quoted else str(item) for item in items]
    return ", ".join(texts[:limit]) + (f" and {len(texts) - limit:,} more" if len(texts) > limit else "")


def format_series(items: Iterable[object]) -> str:
    """All items as a sentence lists them: "a, b and c"."""
    *others, last = [str(item) for item in items] or [""]
    return f"{', '.join(others)} and {last}" if others else last
