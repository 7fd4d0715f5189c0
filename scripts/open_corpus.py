"""Read the open corpus, together with the labels and the invented text in corpus/. See docs/labelling.md."""

import hashlib
import json
import lzma
import random
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from opinor.document import LICENCE_TERMS_KEY, Document

ADDITIONS_DIRECTORY = Path(__file__).parents[1] / "corpus"
ROUND_COUNT = 2  # rounds of labelling; each has a subdirectory
TERMS = (
    "It was trained on openly licensed and invented text, and may be used for any purpose, commercial ones included, "
    "with the credits on the card of the model `default`."
)
CREDITS = """
## Sources and credits

The counts above are those of the last stage of training. `docs/labelling.md` describes the whole corpus.
All labels are model-made: a large language model labelled each sentence by the scheme in `docs/labelling.md`, and
wrote the invented text. The source text was cut and normalised. The readings of the licences are ours, and are not
legal advice.

| Text | Terms |
|---|---|
| Wikinews articles and interviews, by Wikinews contributors, in part through the AMALGUM corpus | CC BY 2.5 |
| The Manually Annotated Sub-Corpus of the American National Corpus, without its MPQA documents | CC BY 3.0 US |
| Essays by Ben Balter | CC BY 3.0 |
| Reviews from the journal RIDE; sentences from round 2 of DynaSent that had no Yelp prompt | CC BY 4.0 |
| Polis comments, from the Computational Democracy Project | CC BY 4.0 |
| Civil Comments | CC0 |
| UK Hansard | Contains Parliamentary information licensed under the Open Parliament Licence v3.0. |
| The Congressional Record, and texts of the White House, US presidents and the Federal Reserve | Public domain |
| The UN General Debate corpus | CC0, by a second-hand statement |
| Invented text, in `corpus/` | MIT |
"""
# These development documents are not openly licensed: they are scored, and nothing is fitted on them.
_EVALUATION_ONLY_PREFIXES = ("polnear/", "cebab/")
_HELD_OUT_MODULUS = 25  # one added document in this many joins the development split
# Three quarters of the unlabelled text is government prose. Other collections are used whole.
_MAX_WORDS_BY_COLLECTION = {
    "uk-hansard": 1_300_000,
    "white-house-briefings": 800_000,
    "presidential-speeches": 500_000,
    "un-general-debate": 300_000,
    "ride-reviews": 150_000,
    "fed-speeches": 120_000,
    "fomc-minutes": 60_000,
}

Record = dict[str, Any]


def read_open_corpus(directory: Path, round_count: int = ROUND_COUNT) -> tuple[list[Document], list[Document]]:
    """Return the documents to train on, and the development documents on which a shipped model may be tuned."""
    train_records = list(_read_lines(directory / "train.jsonl"))
    dev_records = [
        record
        for record in _read_lines(directory / "dev.jsonl")
        if not record["id"].startswith(_EVALUATION_ONLY_PREFIXES)
    ]
    for round_number, name in product(range(1, round_count + 1), ("labels.jsonl", "invented.jsonl")):
        for addition in _read_lines(ADDITIONS_DIRECTORY / f"round-{round_number}" / name):
            is_held_out = zlib.crc32(addition["id"].encode()) % _HELD_OUT_MODULUS == 0
            (dev_records if is_held_out else train_records).append(_expand_addition(addition, directory))
    return list(map(_build_document, train_records)), list(map(_build_document, dev_records))


def read_contrast_set(directory: Path) -> list[Document]:
    """Return invented minimal pairs for constructions that are rare in the corpus."""
    additions = _read_lines(ADDITIONS_DIRECTORY / "contrast.jsonl")
    return [_build_document(_expand_addition(addition, directory)) for addition in additions]


def sample_unlabelled(directory: Path) -> list[Document]:
    documents = []
    for path in sorted((directory / "unlabelled").glob("*.jsonl.xz")):
        collection = path.name.removesuffix(".jsonl.xz")
        texts, word_count = _read_collection(directory, collection), 0
        for document_id in random.Random(0).sample(list(texts), len(texts)):
            if word_count < _MAX_WORDS_BY_COLLECTION.get(collection, float("inf")):
                documents.append(Document(document_id, texts[document_id]))
                word_count += len(texts[document_id].split())
    return documents


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _read_lines(path: Path) -> Iterator[Record]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as file:
        yield from map(json.loads, file)


@cache
def _read_collection(directory: Path, collection: str) -> dict[str, str]:
    return {record["id"]: record["text"] for record in _read_lines(directory / f"unlabelled/{collection}.jsonl.xz")}


def _expand_addition(addition: Record, directory: Path) -> Record:
    """Convert a line of corpus/, which has offsets in place of text, to a record of the open corpus."""
    document_id, text = addition["id"], addition.get("text")
    if text is None:
        start, end = addition["excerpt"]
        text = _read_collection(directory, document_id.partition("/")[0])[document_id][start:end]
        if hash_text(text) != addition["sha256"]:
            raise SystemExit(f"{directory}: {document_id} differs from the text that was labelled at {start}:{end}.")
        document_id += f"@{start}"

    def expand_span(offsets: list[int] | None) -> Record | None:
        return {"start": offsets[0], "end": offsets[1]} if offsets else None

    def expand_name(name: list[int] | str | None) -> str | None:
        return text[name[0] : name[1]] if isinstance(name, list) else name

    opinions = []
    for item in addition["opinions"]:
        targets = [
            {"start": start, "end": end, "entity": expand_name(entity)}
            for start, end, entity in item.get("targets", ())
        ]
        opinions.append(
            item
            | {key: expand_span(item.get(key)) for key in ("expression", "source", "reporter")}
            | {"targets": None if item["kind"] == "statement" else targets, "holder": expand_name(item.get("holder"))}
        )
    return addition | {"id": document_id, "text": text, "opinions": opinions}


def _build_document(record: Record) -> Document:
    """The corpus marks an item's reporter as a span. In a record, `via` names it."""
    text, items = record["text"], record["opinions"]
    holder_by_start = {item["source"]["start"]: item["holder"] for item in items if item["source"]}

    def get_via(reporter: Record | None) -> list[str]:
        return [holder_by_start.get(reporter["start"]) or text[reporter["start"] : reporter["end"]]] if reporter else []

    opinions = [item | {"via": get_via(item["reporter"])} for item in items]
    return Document.from_dict(
        record | {"opinions": opinions, "meta": {"genre": record["genre"], LICENCE_TERMS_KEY: TERMS}}
    )
