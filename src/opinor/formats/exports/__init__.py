"""Split the exports of the news databases Nexis, Factiva and ProQuest into articles."""

from opinor.formats.exports.reader import is_export, read_articles

__all__ = ["is_export", "read_articles"]
