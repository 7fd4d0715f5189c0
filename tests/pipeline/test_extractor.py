import re
import textwrap
from itertools import count, islice

import pandas
import pytest
from helpers.rule_scorer import build_rule_extractor
from hypothesis import given
from hypothesis import strategies as st

import opinor
from opinor import Document, InputError, ModelError
from opinor.document import MAX_CHARACTERS

PLAIN = (
    "The senator criticized the new housing bill on Tuesday. \"It isn't fair to the city's tenants,\" she complained. "
    "Local shopkeepers welcomed the plan, but the teachers' union fears that rents will rise."
)
TYPESET = {
    "curly quotes": PLAIN.replace('"It', "“It").replace(',"', ",”").replace("'", "’"),
    "emoji": "🏠 " + PLAIN.replace("senator ", "senator 👩🏽‍⚖️ ").replace("plan,", "plan,🎉"),
    "wrapped": textwrap.fill(PLAIN, 38),
    "CRLF and BOM": "\ufeff" + textwrap.fill(PLAIN, 60).replace("\n", "\r\n") + "\r\n",
    "odd spaces": PLAIN.replace(" the ", "\u00a0the \t"),
}


def get_links(document):
    """Return each source and expression without punctuation. Every span must match the document's text."""
    assert Document.from_dict(document.to_dict()) == document

    def join_words(span):
        return span and " ".join(re.findall(r"\w+", span.text))

    return [(join_words(opinion.source), join_words(opinion.expression)) for opinion in document.opinions]


@pytest.fixture(scope="module", params=["default", "accurate", "mpqa", "classic"])
def model(request):
    return opinor.load(request.param)


@pytest.mark.parametrize("text", ["", " \r\n", "\ufeff", "😀", "..."])
def test_empty_text_has_no_opinions(model, text):
    assert model(text) == Document("1", text)


@pytest.mark.parametrize("text", TYPESET.values(), ids=TYPESET)
def test_typography_changes_no_link(model, text):
    document = model(text)
    assert document.text == text
    assert get_links(document) == get_links(model(PLAIN))
    assert ("The senator", "criticized") in get_links(document)


def test_a_model_reads_past_long_and_broken_words(model):
    text = f"{'x' * 3000} {'a,' * 400} \ud800\x00 [SEP]\n\nThe senator criticized the bill."
    assert get_links(model(text))[-1] == ("The senator", "criticized")


def test_a_batch_gives_what_each_text_gives_alone(model):
    texts = [PLAIN, "", "Residents oppose the toll."]
    assert [get_links(document) for document in model.pipe(texts)] == [get_links(model(text)) for text in texts]


@given(st.lists(st.sampled_from([" ", "  ", "\u00a0", " 😀 ", "\t", " \u200b", "👍🏽"]), min_size=6, max_size=6))
def test_offsets_index_the_users_text_with_any_separator(gaps):
    text = "".join(gap + word for gap, word in zip(gaps, "Ines Mora fears “ﬁnes…” Ito doubts".split(), strict=True))
    assert get_links(build_rule_extractor()(text)) == [("Ines Mora", "fears"), ("Ito", "doubts")]


@pytest.mark.parametrize("stop", [".", ""], ids=["sentences", "no full stops"])
def test_two_million_characters_are_read_to_the_end(stop):
    unit = f"Ines Mora fears that {'the toll on the harbour bridge and ' * 7}fares will rise{stop} "
    repeat_count = 2_000_000 // len(unit) + 1
    actual = get_links(build_rule_extractor()(unit * repeat_count + "Ito doubts it"))
    assert actual == [("Ines Mora", "fears")] * repeat_count + [("Ito", "doubts")]


def test_statements_and_min_confidence_filter_the_rows():
    text = "Nobody fears it. Ito said so. Ines Mora doubts it."
    assert get_links(build_rule_extractor()(text)) == [(None, "fears"), ("Ines Mora", "doubts")]
    assert get_links(build_rule_extractor(statements=True, min_confidence=0.7)(text)) == [
        (None, "fears"),
        ("Ito", "said"),
    ]
    with pytest.raises(InputError, match="from 0 to 1"):
        opinor.load(min_confidence=80)


def test_pipe_is_lazy_and_keeps_order():
    endless = (f"Ito fears {number}." for number in count(1))
    documents = islice(build_rule_extractor().pipe(endless), 300)
    assert [(document.id, document.text) for document in documents] == [
        (str(n), f"Ito fears {n}.") for n in range(1, 301)
    ]


def test_one_failed_text_does_not_fail_its_batch():
    with_meta = Document("b7", "Ito doubts it.", meta={"year": 2026})
    first, poisoned, missing, last = build_rule_extractor().pipe(
        ["Ito fears it.", "Ito fears poison.", None, with_meta]
    )
    assert (get_links(first), first.error) == ([("Ito", "fears")], None)
    assert (poisoned.opinions, poisoned.error) == ((), "ValueError: cannot read this")
    assert "Expected a string" in missing.error
    assert (last.id, last.meta, get_links(last)) == ("b7", {"year": 2026}, [("Ito", "doubts")])


def test_a_broken_model_stops_the_stream():
    with pytest.raises(ModelError):
        list(build_rule_extractor().pipe(["Ito fears it.", "A fatal one."]))


def test_invalid_input_is_rejected():
    with pytest.raises(InputError, match="the limit is"):
        build_rule_extractor()("a" * (MAX_CHARACTERS + 1))
    with pytest.raises(InputError, match="Expected a string, but got bytes"):
        build_rule_extractor()(b"Ito fears it.")
    with pytest.raises(InputError, match="got one string"):
        build_rule_extractor().pipe("Ito fears it.")
    for table in ({"text": ["Ito fears it."]}, pandas.DataFrame({"text": ["Ito fears it."]})):
        with pytest.raises(InputError, match="takes texts, but got a"):
            build_rule_extractor().pipe(table)


def test_a_document_whose_text_is_not_a_string_fails_alone():
    failed, other = build_rule_extractor().pipe([Document("x", None, meta={"year": 2026}), "Ito fears it."])
    assert (failed.id, failed.meta, failed.error) == ("x", {"year": 2026}, "Expected a string, but got NoneType: None")
    assert get_links(other) == [("Ito", "fears")]


def test_results_are_yielded_before_the_callers_generator_raises():
    def generate_texts():
        yield from ("Ito fears it.", "Ito doubts it.")
        raise OSError("disconnected")

    results = []
    with pytest.raises(OSError, match="disconnected"):
        results.extend(build_rule_extractor().pipe(generate_texts()))
    assert list(map(get_links, results)) == [[("Ito", "fears")], [("Ito", "doubts")]]


def test_a_long_text_is_extracted_in_steps():
    assert len(list(build_rule_extractor().extract_incrementally("Ito fears it. " * 600))) == 3
