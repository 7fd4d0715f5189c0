import runpy

from helpers.annotations import find_span

from opinor import Document, Opinion
from opinor.corpora.mpqa_reporters import find_gold_reporters

TEXT = "Ito said Mora claims that Vidal fears cuts, she added. Vidal hopes not."


def make_span(phrase, start=0):
    return find_span(TEXT, phrase, start)


OPINIONS = (
    Opinion(make_span("said"), make_span("Ito"), kind="statement", agents=("w", "ito")),
    Opinion(make_span("claims"), make_span("Mora"), agents=("w", "ito", "mora")),
    Opinion(make_span("fears"), make_span("Vidal"), agents=("w", "ito", "mora", "vidal")),
    Opinion(make_span("cuts")),
    Opinion(make_span("added"), make_span("she"), kind="statement", agents=("w", "ito", "ito")),
    Opinion(make_span("hopes"), make_span("Vidal", 50), agents=("w", "ito", "vidal")),
)


def test_reporters_are_in_the_sentence_outermost_first_and_by_their_nearest_mention():
    expected = [(), (make_span("Ito"),), (make_span("she"), make_span("Mora")), None, (), ()]
    assert find_gold_reporters(Document("a", TEXT, OPINIONS, sentences=((0, 54), (55, len(TEXT))))) == expected
    assert find_gold_reporters(Document("a", TEXT, OPINIONS)) == expected


def test_reported_opinions_equal_those_of_the_reference_scorer(data):
    reference = runpy.run_path(str(data.parent / "tools" / "score.py"))
    for record in reference["read"](data / "mpqa-reference.jsonl"):
        expected = [
            reference["is_reported"](opinion, record) if opinion["agents"] else None for opinion in record["opinions"]
        ]
        actual = find_gold_reporters(Document.from_dict(record))
        assert [None if reporters is None else bool(reporters) for reporters in actual] == expected, record["id"]
