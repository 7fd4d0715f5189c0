import pytest

from opinor.text.segmentation import segment_text


def get_quotation_texts(text):
    return [text[quotation.start : quotation.end].strip() for quotation in segment_text(text).quotations]


def get_turn_texts(text):
    return [(text[slice(*turn.speaker)], text[turn.start : turn.end].strip()) for turn in segment_text(text).turns]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"No," she said. "Never."', ['"No,"', '"Never."']),
        ("The workers' union of the '90s isn't here.", []),
        ("'It is the pilots' right to refuse, and the workers' too,' she said.", None),
        ('The 12" pipe and the 9" valve leak.', []),
        ('She said: "One.\n\n"Two."\n\nThree.', ['"One.\n\n"Two."']),
        ('She said: "One.\n\nTwo.', ['"One.']),
        ('"One, she said. "Two."', ['"One,', '"Two."']),
        ("She said:\n\nOne.\n\nTwo.", ["One."]),
        ("We need three things:\n\nNets and rope.", []),
        ("The talks failed.\n- Ines Varga\n- Tomas Reis", []),
        ("It was late — Ines Varga had left", []),
    ],
)
def test_quotation_ranges(text, expected):
    assert get_quotation_texts(text) == ([text.removesuffix(" she said.")] if expected is None else expected)


@pytest.mark.parametrize(
    "text",
    [
        "Note: the toll starts in May.",
        "UPDATE: The toll was dropped.\nEDIT: It is back.\nUPDATE: Gone again.",
        "From: Ines Varga\nTo: Tomas Reis\nSubject: Toll",
        "Food: good\nStaff: slow\nFood: cold",
        "LONDON: The toll starts in May.",
        "Ines Varga, the mayor, said: the toll starts in May.",
        "Ines Varga, the mayor, repeated her support for the plan: it starts in May.",
        "The letter was sent on Monday to\nMr. Reis. He did not reply.",
        "A. The first point.\n\nB. The second point.",
        "Q and A sessions start in May.",
        "Meet at 10:30 on the quay.",
        "Ines Varga — Mayor Of Averil\n\nThe toll starts in May.",
    ],
)
def test_other_line_prefixes_are_not_speaker_labels(text):
    assert get_turn_texts(text) == []


def test_a_turn_runs_to_the_next_label():
    text = "Introduction.\n\nMS. VARGA: One.\n\nTwo.\n\n[00:01:03] Tomas Reis: Three."
    assert get_turn_texts(text) == [("MS. VARGA", "One.\n\nTwo."), ("Tomas Reis", "Three.")]


def test_plain_text_keeps_offsets_and_only_hard_line_breaks():
    text = "Toll row\r\n\r\nIto doesn&#39;t like the\nnew toll."
    segmented = segment_text(text)
    assert len(segmented.plain_text) == len(text)
    assert segmented.plain_text.split() == ["Toll", "row", "Ito", "doesn't", "like", "the", "new", "toll."]
    assert "\n" not in segmented.plain_text[text.index("Ito") :]
    assert segmented.plain_text.index("like") == text.index("like")


@pytest.mark.parametrize(
    "unit",
    ["Ines Varga: ", "Ines Varga: No.\n", "she said:\n\n", '" ', "“a ", "— Ines ", "&amp;", "A.", "Q ", "> a\n\n"],
)
def test_a_long_repetition_of_markup_is_segmented_to_the_end(unit):
    text = unit * (50_000 // len(unit)) + " and Mora objected"
    assert segment_text(text).sentences[-1][1] == len(text)
