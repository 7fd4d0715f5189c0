"""Resolve holders and target entities. This stage reads only text, segments and spans, so it serves every scorer."""

from opinor.holders.resolver import with_holders

__all__ = ["with_holders"]
