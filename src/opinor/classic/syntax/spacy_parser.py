"""Tags, dependencies and named entities from spaCy, as plain lists."""

from collections.abc import Iterable, Sequence
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from opinor.errors import SetupError, require_extra

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MODEL_NAME = "en_core_web_sm"
MODEL_VERSION = "3.8"
_PARSER_LOCK = Lock()


class Parse(NamedTuple):
    """Parallel lists with one entry per token. A root is its own head; a sentence may have several."""

    words: list[str]
    starts: list[int]  # character offsets
    lemmas: list[str]
    tags: list[str]  # Penn Treebank
    pos: list[str]  # coarse
    deps: list[str]
    heads: list[int]
    entity_types: list[str]


@cache
def load_pipeline() -> Language:
    with require_extra("classic", "The classic model"):
        import spacy
    hint = f"Run: python -m spacy download {MODEL_NAME}"
    try:
        nlp = spacy.load(MODEL_NAME)
    except OSError as error:
        raise SetupError(
            f"The classic model needs spaCy's parser {MODEL_NAME}, which is not installed. {hint}"
        ) from error
    version = nlp.meta["version"]
    if not version.startswith(f"{MODEL_VERSION}."):
        raise SetupError(f"The classic model needs {MODEL_NAME} {MODEL_VERSION}, but found {version}. {hint}")
    return nlp


def parse_sentences(sentences: Iterable[str | Sequence[str]]) -> list[Parse]:
    """Parse a batch of sentences, each a normalized string or a list of tokens."""
    nlp = load_pipeline()
    from spacy.tokens import Doc

    # Outside a memory zone, spaCy's vocabulary grows with every new word.
    with _PARSER_LOCK, nlp.memory_zone():
        docs = [
            nlp.make_doc(sentence) if isinstance(sentence, str) else Doc(nlp.vocab, list(sentence))
            for sentence in sentences
        ]
        return [_to_parse(doc) for doc in nlp.pipe(docs, batch_size=128)]


def _to_parse(doc: Doc) -> Parse:
    rows = [
        (token.text, token.idx, token.lemma_.lower(), token.tag_, token.pos_, token.dep_, token.head.i, token.ent_type_)
        for token in doc
    ]
    return Parse(*map(list, zip(*rows, strict=True)))
