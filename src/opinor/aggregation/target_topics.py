"""Propose merges between noun phrases that denote one topic, such as "the toll" and "the new harbour toll"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from opinor.aggregation.name_normalization import (
    DETERMINERS,
    Merge,
    NameForm,
    compute_word_key,
    find_dominant,
    is_supported,
)
from opinor.aggregation.person_names import TITLES
from opinor.holders.gazetteers import FUNCTION_WORDS, PREPOSITIONS
from opinor.text.wordnet import load_senses

# A phrase as its head noun, its premodifiers from right to left, and its postmodifier. A prefix is a shorter phrase.
_TopicPath = tuple[str, ...]

_NON_RESTRICTIVE_MODIFIERS = frozenset(
    "new proposed planned latest recent whole entire so-called controversial disputed unpopular".split()
)
_PREDECESSOR_MODIFIERS = frozenset("old former current previous earlier existing original".split())
# These select a different referent from the unmodified noun.
_CONTRASTIVE_MODIFIERS = _PREDECESSOR_MODIFIERS | frozenset(
    "new other rival alternative competing opposing revised amended fake first second third next last".split()
)
_AUXILIARIES = frozenset("is are was were has have had will would can could should must".split())
_NEGATING_PREFIXES = ("anti", "non-", "counter", "ex-")
# Writers capitalize these or not for one referent. For other nouns a capital marks a name: "the Post", "the House".
_OPTIONALLY_CAPITALIZED = TITLES | {"government", "administration", "council", "committee"}


def propose_article_merges(forms_by_key: Mapping[str, NameForm]) -> Iterator[Merge]:
    """Merge "the fishermen" with "Fishermen", but not "the baker" with "Baker"."""
    for key, form in forms_by_key.items():
        bare_form = forms_by_key.get(key.removeprefix("the ")) if key.startswith("the ") else None
        if bare_form and (" " in bare_form.key or _is_common_noun(bare_form)):
            yield Merge(form, bare_form, "spelling")


def propose_topic_merges(forms_by_key: Mapping[str, NameForm], collection_size: int) -> Iterator[Merge]:
    """Merge a phrase with the dominant one among the longer phrases that have the same head.

    Only phrases with a determiner take part. A bare noun is generic: "immigration" is not "illegal immigration".
    """
    forms_by_path = _group_by_path(forms_by_key.values())
    documents_by_path = {
        path: {index for form in forms for index in form.document_indices} for path, forms in forms_by_path.items()
    }
    extension_counts: dict[_TopicPath, dict[str, int]] = defaultdict(dict)
    for path, path_forms in forms_by_path.items():
        yield from (Merge(form, path_forms[0], "topic") for form in path_forms[1:])
        for length in range(1, len(path)):
            counts = extension_counts[path[:length]]
            counts[path[length]] = counts.get(path[length], 0) + len(documents_by_path[path])
    for path, path_forms in forms_by_path.items():
        longer_path = _find_dominant_extension(path, extension_counts, forms_by_path)
        if longer_path is None or _is_actor_noun(path[0]):  # "the police" is not "the secret police"
            continue
        bare_form = forms_by_key.get(path[0]) if len(path) == 1 else None
        is_generic = bare_form and len(bare_form.document_indices) >= len(documents_by_path[path])
        if not is_generic and is_supported(documents_by_path[path], documents_by_path[longer_path], collection_size):
            yield Merge(path_forms[0], forms_by_path[longer_path][0], "topic")


def _is_common_noun(form: NameForm) -> bool:
    if form.wording.islower() or form.key in _OPTIONALLY_CAPITALIZED or form.key.endswith("men"):
        return True
    return form.key.endswith("s") and not form.wording.startswith(("the ", "The ")) and _is_actor_noun(form.key)


def _is_actor_noun(noun: str) -> bool:
    """Return whether `noun`, in the singular or plural, denotes people or an organization."""
    senses = (load_senses().get(f"{lemma}.n") for lemma in (noun, noun.removesuffix("s"), noun.replace("men", "man")))
    return any(sense and sense.semantic_class for sense in senses)


def _group_by_path(forms: Iterable[NameForm]) -> dict[_TopicPath, list[NameForm]]:
    """Drop non-restrictive modifiers. "new" is restrictive if the collection also has an "old" one."""
    parsed_forms = [(form, path) for form in forms if not form.is_holder and (path := _parse_path(form.wording))]
    replaced_heads = {path[0] for _, path in parsed_forms if not _PREDECESSOR_MODIFIERS.isdisjoint(path[1:])}
    forms_by_path: dict[_TopicPath, list[NameForm]] = defaultdict(list)
    for form, (head, *modifiers) in sorted(parsed_forms, key=lambda item: (len(item[1]), item[0].key)):
        if head not in replaced_heads and not _is_actor_noun(head):
            modifiers = [modifier for modifier in modifiers if modifier not in _NON_RESTRICTIVE_MODIFIERS]
        forms_by_path[head, *modifiers].append(form)
    return dict(forms_by_path)


def _parse_path(wording: str) -> _TopicPath | None:
    """Return None unless `wording` is a determiner, content words and an optional prepositional phrase."""
    determiner, _, remainder = wording.partition(" ")
    if determiner.lower() not in DETERMINERS:
        return None
    words = remainder.split()
    head_end = next((index for index, word in enumerate(words) if word in PREPOSITIONS), len(words))
    if head_end == 0 or not words[head_end - 1].islower():
        return None
    keys = [compute_word_key(word) for word in words[:head_end]]
    if any(key in FUNCTION_WORDS and key not in _CONTRASTIVE_MODIFIERS for key in keys):
        return None
    if not _AUXILIARIES.isdisjoint(words):
        return None
    postmodifier = " ".join(words[head_end:]).casefold()
    return (*reversed(keys), postmodifier) if postmodifier else tuple(reversed(keys))


def _find_dominant_extension(
    path: _TopicPath,
    extension_counts: Mapping[_TopicPath, dict[str, int]],
    forms_by_path: Mapping[_TopicPath, list[NameForm]],
) -> _TopicPath | None:
    """Extend `path` by dominant modifiers until it is a phrase that occurs in the collection."""
    while modifier := find_dominant(extension_counts.get(path, {})):
        if modifier in _CONTRASTIVE_MODIFIERS or modifier.startswith(_NEGATING_PREFIXES):
            return None
        path = (*path, modifier)
        if path in forms_by_path:
            return path
    return None
