"""Compile the package's WordNet table: `python scripts/compile_wordnet.py /usr/share/wordnet`.

The directory holds WordNet 3.0's index.* and data.* files, as Debian's wordnet-base installs them.
"""

import argparse
import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from opinor.text.wordnet import TABLE_PATH

FILE_SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# A noun takes the first class that lists one of its ancestors, each given as a lemma and a sense number.
CLASS_ROOTS = {
    "media": ["medium 1", "print_media 1", "news_agency 1", "journalist 1", "press 1", "broadcasting_station 1"],
    "authority": ["leader 1", "official 1", "lawman 1", "spokesperson 1", "expert 1", "law_enforcement_agency 1"],
    "government": ["government 1", "administrative_unit 1", "legislature 1", "political_unit 1", "court 1"],
    "organization": ["organization 1", "body 2", "assembly 4"],
    "human": ["person 1", "people 1", "social_group 1"],
}


class Synset(NamedTuple):
    name: str
    field: str
    parents: list[str]  # hypernyms; for a satellite adjective, the head of its cluster


def read_rows(path: Path) -> Iterator[list[str]]:
    return (line.split() for line in path.read_text("utf-8").splitlines() if not line.startswith(" "))


def read_synsets(path: Path) -> dict[str, Synset]:
    synsets = {}
    for row in read_rows(path):
        pointers_start = 5 + 2 * int(row[3], 16)
        pointer_count = int(row[pointers_start - 1])
        parent_symbols = ("@", "@i", "&") if row[2] == "s" else ("@", "@i")
        pointer_indices = range(pointers_start, pointers_start + 4 * pointer_count, 4)
        parents = [row[index + 1] for index in pointer_indices if row[index] in parent_symbols]
        synsets[row[0]] = Synset(row[4].lower(), row[1], parents)
    return synsets


def find_ancestors(offset: str, synsets: dict[str, Synset]) -> set[str]:
    return {offset}.union(*(find_ancestors(parent, synsets) for parent in synsets[offset].parents))


def build_table_rows(wordnet_directory: Path, pos: str) -> Iterator[str]:
    synsets = read_synsets(wordnet_directory / f"data.{FILE_SUFFIXES[pos]}")
    senses = {row[0]: row[-int(row[2]) :] for row in read_rows(wordnet_directory / f"index.{FILE_SUFFIXES[pos]}")}
    root_offsets = {
        name: {senses[lemma][int(sense_number) - 1] for lemma, sense_number in map(str.split, roots)}
        for name, roots in (CLASS_ROOTS if pos == "n" else {}).items()
    }
    for lemma, offsets in senses.items():
        if re.fullmatch("[a-z]+", lemma):
            first_sense = synsets[offsets[0]]
            ancestors = find_ancestors(offsets[0], synsets) if root_offsets else set()
            semantic_class = next((name for name, roots in root_offsets.items() if roots & ancestors), "")
            hypernym = synsets[first_sense.parents[0]] if first_sense.parents else first_sense
            yield f"{lemma}.{pos}\t{hypernym.name}\t{first_sense.field}\t{semantic_class}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet_directory", type=Path)
    wordnet_directory = parser.parse_args().wordnet_directory
    table = "".join(row for pos in FILE_SUFFIXES for row in build_table_rows(wordnet_directory, pos))
    TABLE_PATH.write_bytes(gzip.compress(table.encode(), mtime=0))
    noun_lines = (wordnet_directory / "data.noun").read_text("utf-8").splitlines()
    notice = "".join(re.sub(r"^ +\d+ ?", "", line).rstrip() + "\n" for line in noun_lines if line.startswith(" "))
    TABLE_PATH.with_name("wordnet-notice.txt").write_text(notice, "utf-8")


if __name__ == "__main__":
    main()
