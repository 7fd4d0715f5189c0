import pytest
from helpers.parsing import parse_sentence


def index_chunks_by_text(text):
    sentence = parse_sentence(text)
    tokens = [
        (sentence.words[token], chunk) for token, chunk in enumerate(sentence.chunks) if sentence.pos[token] != "PUNCT"
    ]
    return {" ".join(word for word, token_chunk in tokens if token_chunk is chunk): chunk for _, chunk in tokens}


def test_sentence_is_flattened_into_chunks_with_roles():
    chunks = index_chunks_by_text("The old mayor has praised the toll in Lisbon on Monday.")
    assert {words: (chunk.phrase_type, chunk.role, chunk.is_argument) for words, chunk in chunks.items()} == {
        "The old mayor": ("NP", "subject", True),
        "has praised": ("VP", "main", False),
        "the toll": ("NP", "object", True),
        "in Lisbon": ("PP", "location", False),
        "on Monday": ("PP", "time", False),
    }
    assert chunks["The old mayor"].parent is chunks["has praised"]


@pytest.mark.parametrize(
    ("text", "words", "role", "parent"),
    [
        ("We noticed the mayor's anger.", "the mayor 's", "possessive", "anger"),
        ("According to the mayor, the toll works.", "the mayor", "according-to", "According to"),
        ("The toll was praised by the mayor.", "by the mayor", "by-pp", "was praised"),
        ("The mayor and the teachers complained.", "the teachers", "subject", "complained"),
    ],
)
def test_special_constructions_get_their_role_and_parent(text, words, role, parent):
    chunks = index_chunks_by_text(text)
    assert (chunks[words].role, chunks[words].parent) == (role, chunks[parent])
