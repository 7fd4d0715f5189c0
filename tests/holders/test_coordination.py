import pytest
from helpers.marked_text import parse_markup, resolve_holder_names

from opinor.holders.resolver import split_coordinated_sources
from opinor.text.segmentation import segment_text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Ines Varga and Tomas Reis", ["Ines Varga", "Tomas Reis"]),
        ("Both Mayor Ines Varga and Senator Tomas Reis", ["Ines Varga", "Tomas Reis"]),
        ("Varga, Reis, and Okonjo", ["Varga", "Reis", "Okonjo"]),
        ("Smith and Jones", ["Smith", "Jones"]),
        ("France and the United States", ["France", "United States"]),
        ("Norvale Motors and Averil Bank", ["Norvale Motors", "Averil Bank"]),
        ("NATO and the EU", ["NATO", "EU"]),
    ],
)
def test_each_named_conjunct_becomes_a_holder(source, expected):
    assert resolve_holder_names(f"⟦{source}⟧ {{oppose}} the toll.") == expected


@pytest.mark.parametrize(
    "source",
    [
        "Trinidad and Tobago",
        "Marks and Spencer",
        "The Food and Drug Administration",
        "The Department of Health and Human Services",
        "Devon and Cornwall Police",
        "Trade and Industry Minister Ines Varga",
        "Ines and Tomas Varga",
        "Mr and Mrs Varga",
        "Ines Varga and her husband",
        "Pilots and dockers",
        "Ines Varga, the mayor and a lawyer,",
    ],
)
def test_other_coordinations_stay_one_source(source):
    text, opinions = parse_markup(f"⟦{source}⟧ {{opposed}} the toll.")
    assert split_coordinated_sources(segment_text(text), opinions) == [(0, opinions[0])]


def test_a_singular_verb_marks_one_name():
    assert resolve_holder_names("⟦Okonjo and Abara⟧ {opposes} the toll.") == ["Okonjo and Abara"]


def test_split_opinions_keep_their_input_index_and_have_their_own_source():
    text, opinions = parse_markup("⟦Pilots⟧ {agree}. ⟦Ines Varga and Tomas Reis⟧ {object}.")
    results = split_coordinated_sources(segment_text(text), opinions)
    assert [(index, text[slice(*opinion.source.range)]) for index, opinion in results] == [
        (0, "Pilots"),
        (1, "Ines Varga"),
        (1, "Tomas Reis"),
    ]
