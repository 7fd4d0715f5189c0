"""Generate sentences for a teacher to label, so that its student relies on neither names, casing nor clean text."""

import random
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby

from opinor.neural.tokenization import Words, split_words
from opinor.neural.train.dataset import TrainingExample
from opinor.neural.types import SOURCE, TARGET
from opinor.spans import Range, overlaps
from opinor.text.wordnet import load_senses

_RECASE_RATE = 0.05
_RENAME_RATE = 0.3
_WORD_REPLACEMENT_RATES = (0.0, 0.1, 0.25, 0.4)  # each sentence draws one
_TRUNCATION_RATE = 0.3
_QUOTE_CHANGE_RATE = 0.15
_ATTRIBUTION_RATE = 0.3
_NEGATION_RATE = 0.08
_NOISE_RATE = 0.06
_SPAN_SWAP_RATE = 0.45
_MAX_INPUT_WORDS = 100  # a longer sentence could outgrow its window
_MAX_SWAPPED_SPAN_WORDS = 12
_MAX_NAME_WORDS = 4

_SPEECH_VERBS = (
    "said said said says added wrote argued insisted claimed tweeted noted warned complained admitted".split()
)
_SPEECH_FRAMES = (
    '"{quote}," {speaker} {verb}.',
    '"{quote}," {verb} {speaker}.',
    '"{quote}," {speaker} told reporters.',
    '{Speaker} {verb}: "{quote}."',
    "{Speaker} {verb} that {clause}.",
    "{Speaker} {verb} {clause}.",
    "{quote}, according to {speaker}.",
    "{quote}, {speaker} {verb}.",
)
_NOISE_FRAMES = (
    "https://www.example.com/{0}/{1}?id={2}",
    "http://example.org/{2}",
    "www.{0}.com",
    "pic.{0}.com/{2}",
    "{0}@{1}.org",
    "@{0}_{1}",
    "#{0}",
    "<b>{0}</b>",
    "<br/>",
    "</p><p>",
    '<a href="/{0}/{2}">{1}</a>',
    "<script>{0}({1})</script>",
    "[{0}](/{1})",
    "**{0}**",
    "&nbsp;",
)
_AUXILIARIES = frozenset(f" {word}" for word in "is are was were has have had will would can could should do".split())
_NEGATIONS = (" not", " not", " never", " no longer", " hardly")
_FUNCTION_WORDS = frozenset(
    f" {word}"
    for word in "a an the to of for with about at on in by over against that is are was were be been has have had "
    "will would his her their its my our very i we he she they it".split()
)
_POSSESSIVES = frozenset("his her their its my our".split())
_SENTENCE_OPENERS = frozenset(f" {word}" for word in "The But And They She This That You What There When".split())
_IRREPLACEABLE_WORDS = frozenset(
    "about above according after again being below there these those through under while might other still "
    "going having doing since until".split()
)
# Each inflectional suffix, with what its removal restores.
_SUFFIXES = (
    ("", ""),
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ied", "y"),
    ("ing", ""),
    ("ing", "e"),
)

_SpanClass = tuple[object, ...]


def randomize_casing(words: Words, rng: random.Random) -> Words:
    """Occasionally return the sentence in lower, upper or title case. Its labels still apply."""
    if rng.random() >= _RECASE_RATE:
        return words
    return list(map(rng.choice([str.lower, str.lower, str.upper, str.title]), words))


class Augmenter:
    """Builds new sentences from the words of `sentences` and the annotated spans of `gold_examples`."""

    def __init__(self, sentences: Iterable[Words], gold_examples: Iterable[TrainingExample]) -> None:
        names: set[tuple[str, ...]] = set()
        word_counts: Counter[str] = Counter()
        for words in sentences:
            names.update(tuple(run)[:_MAX_NAME_WORDS] for is_name, run in groupby(words, _is_name) if is_name)
            word_counts.update(words)
        self._names = sorted(names)
        words_by_class: dict[str, Words] = defaultdict(list)
        for word in word_counts:
            if word_class := _classify_word(word):
                words_by_class[word_class].append(word)
        # The square root favours rare words, which are what a small network has yet to learn.
        self._replacements = {
            word_class: (words, list(accumulate(word_counts[word] ** 0.5 for word in words)))
            for word_class, words in words_by_class.items()
        }
        self._phrases: dict[_SpanClass, list[str]] = defaultdict(list)
        for example in gold_examples:
            for span_class, (start, end) in _classify_spans(example):
                self._phrases[span_class].append(_detach_phrase(example.words, start, end))
        self._speakers = self._phrases[SOURCE, False] or ["she"]

    def augment_sentence(self, words: Words, rng: random.Random) -> Words:
        if len(words) > _MAX_INPUT_WORDS:
            return words
        replacement_rate, replaced = rng.choice(_WORD_REPLACEMENT_RATES), list[str]()
        for is_name, run in groupby(_truncate_at_comma(words, rng), _is_name):
            if is_name and self._names and rng.random() < _RENAME_RATE:
                replaced += rng.choice(self._names)
            else:
                replaced += [self._replace_word(word, rng) if rng.random() < replacement_rate else word for word in run]
        if rng.random() < _NEGATION_RATE:
            _toggle_negation(replaced, rng)
        if rng.random() < _NOISE_RATE:
            _insert_noise(replaced, rng)
        text = "".join(replaced)
        if '"' in text:
            if rng.random() < _QUOTE_CHANGE_RATE:
                text = text.replace('"', rng.choice(["", "'"]))
        elif text.endswith(".") and " said" not in text and rng.random() < _ATTRIBUTION_RATE:
            text = self._attribute_sentence(text[:-1], rng)
        return split_words(" ".join(text.split())) or words

    def recombine_spans(self, example: TrainingExample, rng: random.Random) -> Words:
        """Replace some expressions, sources and targets with phrases that had the same role in a similar context."""
        if len(example.words) > _MAX_INPUT_WORDS:
            return example.words
        swaps: dict[Range, str] = {}
        for span_class, span in _classify_spans(example):
            if rng.random() < _SPAN_SWAP_RATE and not any(overlaps(span, other) for other in swaps):
                swaps[span] = rng.choice(self._phrases[span_class])
        words = list(example.words)
        for (start, end), phrase in sorted(swaps.items(), reverse=True):
            words[start:end] = [" " + phrase if words[start][0] == " " else _capitalize_first(phrase)]
        recombined = split_words("".join(words))
        return self.augment_sentence(recombined, rng) if not swaps or rng.random() < 0.3 else recombined

    def _replace_word(self, word: str, rng: random.Random) -> str:
        words, cumulative_weights = self._replacements.get(_classify_word(word), ([word], [1.0]))
        return rng.choices(words, cum_weights=cumulative_weights)[0]

    def _attribute_sentence(self, sentence: str, rng: random.Random) -> str:
        """Turn direct prose into quoted or reported speech, of which openly licensed text has little."""
        speaker, words = rng.choice(self._speakers), split_words(sentence)
        return rng.choice(_SPEECH_FRAMES).format(
            quote=sentence,
            clause=_detach_phrase(words, 0, len(words)) if words else "",
            speaker=speaker,
            Speaker=_capitalize_first(speaker),
            verb=rng.choice(_SPEECH_VERBS),
        )


def _classify_spans(example: TrainingExample) -> Iterator[tuple[_SpanClass, Range]]:
    """Yield each short annotated span with a key. Spans with equal keys are roughly interchangeable."""
    words = example.words

    def get_function_word(index: int) -> str:
        word = " " + words[index].strip().lower() if 0 <= index < len(words) else ""
        return word if word in _FUNCTION_WORDS else ""

    for row, (start, end) in enumerate(example.spans.tolist()):
        tag, suffix = int(example.tags[start].argmax()), words[start][-1] if words[start][-1] in "sdg" else ""
        if end - start <= _MAX_SWAPPED_SPAN_WORDS:
            yield ("expression", tag, suffix, get_function_word(start - 1), get_function_word(end)), (start, end)
        for role in (SOURCE, TARGET):
            first_words, last_words = (
                probabilities.nonzero()[0].tolist() for probabilities in example.boundaries[row, role]
            )
            for first, last in zip(first_words, last_words, strict=False):
                if 0 <= last - first < _MAX_SWAPPED_SPAN_WORDS:
                    opener = get_function_word(first)
                    is_special = opener in (" to", " that", " i", " we") or (
                        first == last and opener[1:] in _POSSESSIVES
                    )
                    yield (role, is_special and opener), (first, last + 1)


def _detach_phrase(words: Words, start: int, end: int) -> str:
    """Return the words as they would appear in the middle of a sentence."""
    phrase, first_word = "".join(words[start:end]).lstrip(), words[start].strip()
    is_common = f" {first_word.lower()}" in _FUNCTION_WORDS or f" {first_word}" in _SENTENCE_OPENERS
    return phrase[0].lower() + phrase[1:] if is_common and first_word != "I" else phrase


def _capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def _truncate_at_comma(words: Words, rng: random.Random) -> Sequence[str]:
    """Occasionally keep only the clause before or after a comma, because news has few short sentences."""
    if rng.random() > _TRUNCATION_RATE:
        return words
    comma_indices = [index for index, word in enumerate(words) if word == "," and 3 < index < len(words) - 4]
    if not comma_indices:
        return words
    comma = rng.choice(comma_indices)
    if rng.random() < 0.5:
        return [*words[:comma], "."]
    return [" " + _capitalize_first(words[comma + 1].lstrip()), *words[comma + 2 :]]


def _toggle_negation(words: Words, rng: random.Random) -> None:
    if " not" in words:
        words.remove(" not")
    elif auxiliary_indices := [index for index, word in enumerate(words) if word in _AUXILIARIES]:
        words.insert(rng.choice(auxiliary_indices) + 1, rng.choice(_NEGATIONS))


def _insert_noise(words: Words, rng: random.Random) -> None:
    """Insert a web address, a handle or markup."""
    fillers = [word.strip().lower() for word in words if word.strip().isalpha()] or ["page"]
    identifier = "".join(rng.choices(string.ascii_letters + string.digits, k=rng.randint(4, 10)))
    noise = rng.choice(_NOISE_FRAMES).format(rng.choice(fillers), rng.choice(fillers), identifier)
    words.insert(rng.choice([0, len(words), rng.randint(0, len(words))]), f" {noise} ")


def _is_name(word: str) -> bool:
    return len(word) > 3 and word[0] == " " and word.istitle() and word not in _SENTENCE_OPENERS


@lru_cache(200_000)
def _classify_word(word: str) -> str:
    """Words of one class have the same parts of speech and suffix. The class is empty if a word must not change."""
    if word[0] != " " or len(word) < 6 or not word.islower() or word[1:] in _IRREPLACEABLE_WORDS:
        return ""
    readings = (
        f"{part_of_speech}{suffix[-1:]}"
        for suffix, restored in _SUFFIXES
        if word.endswith(suffix)
        for part_of_speech in ("nv" if suffix else "nva")
        if f"{word[1:].removesuffix(suffix)}{restored}.{part_of_speech}" in load_senses()
    )
    return "|".join(dict.fromkeys(readings))
