import json
import re
import textwrap
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from opinor.spans import overlaps
from opinor.text.sentences import CONTEXT_TOKENS, sentence_ranges, split_windows
from opinor.text.speaker_turns import find_turns

ARTICLE = [
    "Council Backs Toll On Harbour Bridge",
    'Mayor Ines Varga praised the toll on Monday. "It is fair. It isn\'t cheap," she told The Courier in Port Elm.',
    "Dr. Omar Reyes of the U.S. Chamber of Trade condemned it, and 1,200 drivers fear that low- and middle-income "
    "families will pay for it on Sept. 11 and after.",
]
TEXT_PIECES = [
    *"\"'“”’(). \n\r\t-…ﬁé\u00ad\u200b\u00a0\ufeff\ud800\x00😀你。",
    "``",
    "Mora",
    "said",
    ". ",
    "\r\n",
    "[1]",
    "U.S.",
]
TEXTS = st.text() | st.lists(st.sampled_from(TEXT_PIECES), max_size=60).map("".join)


def split_sentence_texts(text):
    return [window.text for window in split_windows(text)]


@pytest.mark.parametrize(
    "marked",
    [
        'She said: "It is unfair. |It must go." |Nobody agreed.',
        "'It is Mora's. |We won't pay,' he said. |'Never.'",
        'A stray " mark is here. |This stands alone. |So does this " item.',
        "(It failed. |Twice.) |Mora laughed.",
        '"Why?" he asked. |"Why not?" Ines Varga asked the crowd. |"Go!" |They went.',
        '"It is over." Mora said. |"It is over." |Mora said that it was not.',
        "Gov. Ito met Mr. J. Vidal at 5 p.m. Monday in the U.S. |The talks failed.",
        "Sino-U.S. ties cost 3.5 million, says example.com today.",
        "Ito (D-Mont.) and Mora (R-La.) objected.",
        "It was disputed.[12] |Mora disagreed.",
        "the room was bad. |i hated it! |never again",
        "They objected.|The vote went ahead.",
        "They chose Option C. |Tomas Reis opposes it.",
        "The drink lacks vitamin K. |Doctors doubt its value.",
        "She shared the clip on X. |Okonjo condemned it.",
        "Ito said no. |Mora wrote to me. |Reis fell ill. |It starts in May. |Holt lives at No. 5.",
        "He got a B. |She was pleased.",
        "The firm moved to the U.S. |Ines Varga condemned the move.",
        "The vote ended at 9 p.m. |Tomas Reis praised the result.",
        "It was sold to Norvale Inc. |Ines Varga opposed the sale.",
        "They sell nets, rope, etc. |Mr Reis wants more.",
        "The shop is on Harbour St. |Maya Holt owns it.",
        "The report was written by J. Tomas Reis and others.",
        "They quoted Ines M. Varga and the U.S. Senate at length.",
        "At 5 p.m. Ines Varga spoke.",
        "They met at St. Maria Hospital on Monday.",
        'The vote was close.|"We won," Mora said.|"It is over."|Ito left.',
        "Café é你 is shut. |Zoë is glad.",
    ],
)
def test_sentences_are_split_at_the_marked_boundaries(marked):
    assert split_sentence_texts(marked.replace("|", "")) == [sentence.strip() for sentence in marked.split("|")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" \r\n\t\ufeff 😀\n* * *\n", []),
        ("Toll row\nMora said that she would never pay it.", ["Toll row", "Mora said that she would never pay it."]),
        ("Mayor slams new toll\nUnion backs the plan", ["Mayor slams new toll", "Union backs the plan"]),
        ("\ufeff1. Mora hates it\n2. Ito loves it", ["Mora hates it", "Ito loves it"]),
        ("They demand:\n- lower tolls\n• more buses", ["They demand:", "lower tolls", "more buses"]),
        ("Mora said that\n\n\f\nthe toll must go.", ["Mora said that the toll must go."]),
        ("Poor stay\n\nthe room was cold", ["Poor stay", "the room was cold"]),
        ("The harbour pilot Ines Varga\n\nattacked the toll.", None),
        ("Ines Varga attacked\r\n\r\nthe toll on Monday.", None),
        ("Ines Varga thanked the\n\nAveril Harbour Board.", None),
        ("After a short debate in the town hall, the chair of the Averil\n\nHarbour Board attacked the toll.", None),
        (
            "Harbour board attacks toll after short debate in Averil\n\nInes Varga spoke first.",
            ["Harbour board attacks toll after short debate in Averil", "Ines Varga spoke first."],
        ),
        ("Dear Ms Varga,\n\nThe toll is absurd.", ["Dear Ms Varga,", "The toll is absurd."]),
        ("MS. VARGA: I agree.\nTomas Reis  0:03\nI do not.", ["I agree.", "I do not."]),
        ("Ito con-\ndemned the well-\r\nknown plan with-\nout us.", ["Ito condemned the well-known plan without us."]),
        ("Ito sent the memo to\nAnn Lee\nhttps://example.org/" + "x" * 30, None),
    ],
)
def test_only_hard_line_breaks_end_a_sentence(text, expected):
    assert split_sentence_texts(text) == ([" ".join(text.split())] if expected is None else expected)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \n   "])
def test_wrapping_at_any_width_gives_the_same_sentences(newline):
    expected = split_sentence_texts("\n".join(ARTICLE))
    assert len(expected) == 5
    for width in range(36, 100):
        wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in ARTICLE)
        assert split_sentence_texts(wrapped.replace("\n", newline)) == expected, width


@given(TEXTS)
def test_every_letter_is_in_one_core_and_maps_to_its_offset(text):
    assume(not find_turns(text))  # speaker labels are in no window
    offsets = []
    for window in split_windows(text):
        assert window.text == " ".join(window.text.split()) != ""
        window.text.encode()  # a lone surrogate would raise
        for i in range(*window.core):
            start, end = window.to_document_range((i, i + 1))
            assert 0 <= start < end <= len(text)
            if window.text[i].isalpha():
                assert text[start:end] == window.text[i] or "\ufb00" <= text[start] <= "\ufb06"
                offsets.append(start)
    assert offsets == sorted(offsets)
    assert set(offsets) == {i for i, character in enumerate(text) if character.isalpha() and character != "ʼ"}


@given(TEXTS)
def test_sentence_ranges_are_sorted_and_disjoint(text):
    assert all(left[1] <= right[0] for left, right in pairwise(sentence_ranges(text)))


def test_supplied_sentences_are_normalized_but_not_split():
    text = "Skip. “Go.\nNow.”  \n "
    [window] = split_windows(text, [(5, 17), (17, len(text))])
    assert (window.text, window.to_document_range((5, 8))) == ('"Go. Now."', (11, 14))


@given(st.integers(1, 900), st.sampled_from(["ab ", "a,", "abc", "word, "]))
def test_window_cores_partition_a_long_sentence_and_have_context(count, unit):
    text = (unit * count).strip()
    windows = list(split_windows(text))
    assert "".join(text[slice(*window.to_document_range(window.core))] for window in windows) == text
    for window in windows:
        assert len(re.findall(r"\w+|\S", window.text)) <= 500
    for window in windows[1:]:
        assert len(re.findall(r"\w{1,40}|\S", window.text[: window.core[0]])) == CONTEXT_TOKENS


@pytest.mark.parametrize("unit", ["a", '"', "\n", "\r", ".", " ", "(a) ", "a-\n", "\u200b", "Go. ", "你。"])
def test_a_long_repetition_is_segmented_to_the_end(unit):
    text = unit * (100_000 // len(unit)) + " Mora objected"
    *_, last = split_windows(text)
    assert last.to_document_range(last.core)[1] == len(text)


def test_news_is_split_as_in_mpqa(data):
    def tokenize_sentences(text, ranges):
        return {tuple(re.findall(r"\w+", text[start:end])) for start, end in ranges}

    news_ids = set((data / "mpqa-2.0" / "doclist.mpqaOriginalSubset").read_text().split())
    matched_count = gold_count = 0
    with (data / "mpqa-reference.jsonl").open(encoding="utf-8") as lines:
        for record in (record for record in map(json.loads, lines) if record["id"] in news_ids):
            labels = [turn.label for turn in find_turns(record["text"])]  # MPQA's sentences include them
            unlabelled = [pair for pair in record["sentences"] if not any(overlaps(pair, label) for label in labels)]
            expected = tokenize_sentences(record["text"], unlabelled)
            matched_count += len(expected & tokenize_sentences(record["text"], sentence_ranges(record["text"])))
            gold_count += len(expected)
    assert matched_count / gold_count > 0.98
