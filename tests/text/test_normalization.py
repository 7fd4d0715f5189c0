import pytest

from opinor.text.normalization import NormalizedText


@pytest.mark.parametrize(
    ("text", "expected", "word", "original"),
    [
        ("“Mora’s   plan”", '"Mora\'s plan"', "Mora's plan", "Mora’s   plan"),
        ("``No,'' he said", '"No," he said', '"No,"', "``No,''"),
        ("Ito👩‍👩‍👧 objects", "Ito objects", "objects", "objects"),
        ("the ofﬁcial… left", "the official... left", "official", "ofﬁcial"),
        ("un\u00adfair\u200b toll", "unfair toll", "unfair", "un\u00adfair"),
        ("Ito doesn&#39;t agree", "Ito doesn't agree", "doesn't", "doesn&#39;t"),
        ("Ito doesn&amp;#x2019;t agree", "Ito doesn't agree", "agree", "agree"),
        ("&ldquo;Ann&nbsp; Lee&rdquo;", '"Ann Lee"', "Ann Lee", "Ann&nbsp; Lee"),
        ("the caf&eacute; &amp; R&D; bar", "the café & R&D; bar", "café", "caf&eacute;"),
        ("he criti-\r\n  cized it", "he criticized it", "criticized", "criti-\r\n  cized"),
    ],
)
def test_normalized_ranges_map_back_to_the_original(text, expected, word, original):
    padded = f"Before. {text} After."
    normalized = NormalizedText(padded, (8, 8 + len(text)))
    start = expected.index(word)
    assert normalized.text == expected
    assert padded[slice(*normalized.to_document_range((start, start + len(word))))] == original
