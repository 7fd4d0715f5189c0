import json
import re
import shutil
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import pytest
from helpers.marked_text import parse_markup
from hypothesis import given
from hypothesis import strategies as st

from opinor import ModelError, Opinion, Span
from opinor.holders import mention_ranker, with_holders
from opinor.holders.mention_ranker import load_holder_model
from opinor.holders.resolver import resolve_holders
from opinor.text.segmentation import segment_text

TEXT_PIECES = [
    *"Ines Varga Mr. MS. The the of for and a who I we you she it they his said Bank U.S. Jr. de mayor men Q".split(),
    *"\"“”'‘’,.:()[]-—>&\u00ad\u0301\ud800😀İß",
    *("\n", "\n\n", "'s", "&#39;", "&nbsp;", "0:03", "said:", "\nInes Varga: ", "\nQ "),
]


def test_the_examples_in_the_manual_are_true():
    table = (Path(__file__).parents[2] / "docs/holders.md").read_text("utf-8").partition("\n## ")[0]
    rows = re.findall(r"^\| (.*\.) \| (.*) \| (.*) \|$", table, re.MULTILINE)
    assert len(rows) == 9
    for text, source, expected in rows:
        span = Span.of(text, (text.rindex(source), text.rindex(source) + len(source)))
        assert (with_holders(text, [Opinion(span, span)])[0].holder or "null") == expected


def test_order_and_all_other_fields_are_preserved():
    text, (first, second) = parse_markup("⟦Ines Varga⟧ {praised} <it>. ⟦She⟧ {said} why.")
    first = replace(first, kind="statement", via=("Holt",), confidence=0.5, agents=("w",), window_range=(0, 22))
    unset_fields = {field.name for field in fields(Opinion) if getattr(first, field.name) == field.default}
    assert unset_fields == {"holder", "by_author"}
    expected = tuple(replace(opinion, holder="Ines Varga") for opinion in (second, first))
    assert with_holders(text, iter([second, first])) == expected
    assert with_holders(text, [first])[0].window_range == (0, 22)  # excluded from comparisons


def test_an_ambiguous_pronoun_has_a_lower_probability_than_a_name():
    text, opinions = parse_markup("⟦Ines Varga⟧ {thanked} Maya Holt and Ruth Okafor. ⟦She⟧ {fears} delays.")
    name, pronoun = resolve_holders(segment_text(text), opinions, load_holder_model())
    assert 0 < pronoun.holder_probability < name.holder_probability <= 1
    assert name.holder_probability > 0.9


@given(
    st.lists(st.tuples(st.sampled_from(TEXT_PIECES), st.sampled_from([" ", " ", ""])), min_size=1, max_size=25),
    st.data(),
)
def test_arbitrary_spans_of_arbitrary_text_get_one_result_each(pieces, data):
    text = "".join(piece + separator for piece, separator in pieces)
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=8))
    spans = [Span.of(text, (start, data.draw(st.integers(start + 1, min(start + 30, len(text)))))) for start in starts]
    opinions = [Opinion(span, span, targets=(spans[0],)) for span in spans]
    opinions += [Opinion(span, kind=kind, targets=(span,)) for span in spans for kind in ("opinion", "judgment")]
    results = resolve_holders(segment_text(text), opinions, load_holder_model())
    assert [opinion.expression for opinion, _ in results] == [opinion.expression for opinion in opinions]
    for opinion, probability in results:
        assert 0 <= probability <= 1
        for name in (opinion.holder, opinion.targets[0].entity):
            assert name is None or (name.strip() and "\n" not in name)


def test_the_candidate_count_does_not_grow_with_the_document():
    names = [f"Ines Var{''.join('bcdfghjklm'[int(digit)] for digit in str(number))}" for number in range(500)]
    text, opinions = parse_markup(
        " ".join(f'⟦Mayor {name}⟧ {{spoke}}. "⟦I⟧ {{agree}}," ⟦she⟧ {{said}}. ⟦The mayor⟧ {{sat}}.' for name in names)
    )
    counts = []
    model = replace(load_holder_model(), observer=lambda ranker, char_range, candidates: counts.append(len(candidates)))
    assert [opinion.holder for opinion, _ in resolve_holders(segment_text(text), opinions, model)][2::4] == names
    assert max(counts) <= 11


def test_a_missing_damaged_or_outdated_model_is_an_error(tmp_path, monkeypatch):
    record = json.loads((mention_ranker.MODELS_DIRECTORY / "holders/weights.json").read_bytes())
    for name, version in (("current", record["feature_version"]), ("outdated", 1)):
        shutil.copytree(mention_ranker.MODELS_DIRECTORY / "holders", tmp_path / name)
        (tmp_path / name / "weights.json").write_text(json.dumps(record | {"feature_version": version}))
    monkeypatch.setattr(mention_ranker, "MODELS_DIRECTORY", tmp_path)
    assert load_holder_model("current").weights == record["weights"]
    with pytest.raises(ModelError, match="feature version is 1"):
        load_holder_model("outdated")
    with pytest.raises(ModelError, match="'absent'"):
        load_holder_model("absent")
    network_path = shutil.copytree(tmp_path / "current", tmp_path / "truncated") / mention_ranker.NETWORK_FILE_NAME
    network_path.write_bytes(network_path.read_bytes()[:1000])
    with pytest.raises(ModelError, match="'truncated'"):
        load_holder_model("truncated")


def test_inference_imports_no_training_code():
    code = "import sys, opinor.holders; print([m for m in sys.modules if 'holders.train' in m or m == 'scipy'])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
