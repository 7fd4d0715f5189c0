from dataclasses import replace

import pytest
from helpers.documents import NEWS, make_document, make_sentence

from opinor import InputError
from opinor.report import holder_table


def test_holders_are_ranked_with_shares_and_targets():
    table = holder_table(iter(NEWS))
    assert table.holder[:-1].tolist() == ["Ines Varga", "Fishermen", "Tomas Okafor", "Ms Brandt", "(author)"]
    assert table.iloc[0].dropna().to_dict() == {
        "holder": "Ines Varga",
        "opinions": 4,
        "statements": 1,
        "documents": 3,
        "positive": 3,
        "negative": 1,
        "neutral": 0,
        "mixed": 0,
        "positive_share": 0.75,
        "negative_share": 0.25,
        "main_targets": ["the toll", "the ferry"],
        "variants": ["Ines Varga", "Mayor Ines Varga"],
    }
    assert table.caution[3] == "part of a name"


def test_opinions_without_a_holder_are_the_last_row():
    table = holder_table(NEWS)
    assert table.holder.isna().tolist() == [False] * 5 + [True]
    assert (table.opinions + table.statements).sum() == sum(len(document.opinions) for document in NEWS)


def test_shares_are_missing_without_polarity():
    table = holder_table([make_document("1", make_sentence("Fishermen", "oppose"))])
    assert table.opinions[0] == 1
    assert table[["positive", "negative", "positive_share", "negative_share"]].isna().all(axis=None)


def test_an_empty_collection_has_the_same_dtypes():
    assert holder_table([]).dtypes.equals(holder_table(NEWS).dtypes)


def test_min_confidence_and_aliases_are_applied():
    table = holder_table(NEWS, min_confidence=0.5, aliases={"Ms Brandt": "Ines Varga"})
    assert table.iloc[0][["opinions", "negative", "neutral"]].tolist() == [4, 0, 1]


def test_holders_are_resolved_for_annotations_but_not_for_predictions():
    gold = make_document("1", make_sentence("Ines Varga", "praised", holder=None, confidence=None))
    assert holder_table([gold]).holder.tolist() == ["Ines Varga"]
    predicted = replace(gold, opinions=(replace(gold.opinions[0], confidence=0.9),))
    assert holder_table([predicted]).holder.isna().all()


def test_strings_in_place_of_documents_are_rejected():
    with pytest.raises(InputError, match="Expected documents"):
        holder_table(["Fishermen oppose the toll."])


def test_titles_in_the_sources_distinguish_holders_with_one_surname():
    documents = [
        make_document(title, make_sentence(f"{title} Varga", "fears", holder="Varga")) for title in ("Mr", "Ms")
    ]
    table = holder_table(documents)
    assert table[["holder", "caution"]].values.tolist() == [
        [f"{title} Varga", "part of a name"] for title in ("Mr", "Ms")
    ]
    assert holder_table(documents, aliases={"Varga": "the Vargas"}).holder.tolist() == ["the Vargas"]
