"""Number formatting for messages and pages."""


def format_count(count: int, noun: str) -> str:
    """Return `count` with `noun` in the singular or plural: "1 document", "1,200 documents"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
