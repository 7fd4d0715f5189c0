import pytest
from helpers.documents import NEWS, make_document, make_sentence
from hypothesis import given, settings
from hypothesis import strategies as st

from opinor import InputError
from opinor.report import stance_table


def get_rows(documents, **options):
    return stance_table(documents, **options).fillna("").values.tolist()


def test_each_pair_has_one_row_with_its_counts():
    assert stance_table(NEWS).columns.tolist() == ["holder", "target", "positive", "negative", "documents"]
    assert get_rows(NEWS) == [
        ["Ines Varga", "the toll", 2, 0, 2],
        ["(author)", "Ines Varga", 0, 1, 1],
        ["Fishermen", "the toll", 0, 1, 1],
        ["Ines Varga", "the ferry", 0, 1, 1],
        ["Tomas Okafor", "the café", 0, 1, 1],
    ]


def test_uncounted_opinions_are_reported():
    [note] = stance_table(NEWS).attrs["notes"]
    assert note == "Not counted: 2 positive or negative opinions with no named holder or target."


def test_rows_are_grouped_and_filtered():
    assert get_rows(NEWS, by=["OUTLET", "week"], holder="Varga", target="toll") == [
        ["Ines Varga", "the toll", "Courier", "2026-W10", 1, 0, 1],
        ["Ines Varga", "the toll", "Gazette", "2026-W10", 1, 0, 1],
    ]
    assert get_rows(NEWS, by="id", holder="(author)") == [["(author)", "Ines Varga", "a3", 0, 1, 1]]
    assert get_rows(NEWS, min_confidence=0.5, holder="Ines Varga") == [["Ines Varga", "the toll", 2, 0, 2]]


def test_each_target_of_an_opinion_is_counted_once():
    sentence = make_sentence("Dockers", "oppose", ("the toll", "the new toll", "the ferry"), "negative")
    assert get_rows([make_document("1", sentence)]) == [
        ["Dockers", "the ferry", 0, 1, 1],
        ["Dockers", "the toll", 0, 1, 1],
    ]


def test_a_named_author_is_counted_under_the_name():
    sentence = make_sentence("I", "hate", "the toll", "negative", holder="Lena Brandt", by_author=True)
    assert get_rows([make_document("1", sentence)]) == [["Lena Brandt", "the toll", 0, 1, 1]]


def test_pronouns_are_not_targets_but_acronyms_are():
    sentences = [make_sentence("Dockers", "fear", target, "negative") for target in ("us", "US", "it", "This")]
    assert get_rows([make_document("1", *sentences)]) == [["Dockers", "US", 0, 1, 1]]


def test_a_column_takes_precedence_over_a_period_and_cannot_replace_an_output_column():
    sentence = make_sentence("Dockers", "fear", "the toll", "negative")
    table = stance_table([make_document("1", sentence, month="May", target="x")], by=["month", "target"])
    assert table.iloc[0, :4].to_dict() == {
        "holder": "Dockers",
        "target": "the toll",
        "month": "May",
        "input_target": "x",
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "publisher"}, "The columns are: 'date', 'outlet', 'title'"),
        ({"by": "month", "date_column": "day"}, "column 'day'"),
        ({"holder": "Fishermn"}, "closest names are: 'Fishermen'"),
    ],
)
def test_unknown_names_are_errors(options, message):
    with pytest.raises(InputError, match=message):
        stance_table(NEWS, **options)


def test_grouping_by_period_needs_dates():
    with pytest.raises(InputError, match="needs a date column"):
        stance_table([make_document("1", make_sentence("Dockers", "fear"))], by="year")


SENTENCES = st.builds(
    make_sentence,
    st.sampled_from(["Ines Varga", "Varga", "Dockers", None]),
    st.just("discussed"),
    st.sampled_from(["the toll", "the new toll", "Ines Varga", "it", ("the ferry", "the toll")]),
    st.sampled_from(["positive", "negative", "neutral", "mixed"]),
)
METADATA = st.fixed_dictionaries(
    {},
    optional={"outlet": st.sampled_from(["A", "B", "", None, 3]), "date": st.sampled_from(["2026", "2025-12-31", "?"])},
)


@settings(max_examples=30)
@given(st.lists(st.tuples(st.lists(SENTENCES, max_size=4), METADATA), max_size=6))
def test_grouped_counts_sum_to_the_ungrouped_counts(specs):
    documents = [*NEWS, *(make_document("same id", *sentences, **meta) for sentences, meta in specs)]
    grouped = stance_table(documents, by=["outlet", "year", "month", "week"])
    sums = grouped.groupby(["holder", "target"])[["positive", "negative", "documents"]].sum()
    assert sums.equals(stance_table(documents).set_index(["holder", "target"]).sort_index())
