"""Group the wordings of holders and targets across documents. Both roles share one set of groups."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, NamedTuple

from opinor.aggregation.name_normalization import (
    Merge,
    MergeRule,
    NameForm,
    compute_name_key,
    compute_word_key,
    find_dominant,
    normalize_wording,
    rank_wording,
)
from opinor.aggregation.person_merging import propose_person_merges
from opinor.aggregation.person_names import TITLES, parse_person_name
from opinor.aggregation.target_topics import propose_article_merges, propose_topic_merges
from opinor.errors import InputError
from opinor.holders.gazetteers import PARTICLES

Caution = Literal["part of a name", "unnamed"]

_ABBREVIATIONS = {
    "united states": ("us", "usa", "united states of america"),
    "united kingdom": ("uk",),
    "united nations": ("un",),
    "european union": ("eu",),
}
_LOWER_CASE_NAME_WORDS = PARTICLES | {"of", "for", "and", "the", "on", "&"}
_PARTIAL_NAME_RULES = ("surname", "first name")


class Variant(NamedTuple):
    wording: str
    mention_count: int
    rule: MergeRule  # why it is in its group


@dataclass(frozen=True, slots=True)
class NameGroups:
    """The groups of a collection. Lists are indexed by group."""

    labels: list[str]
    variants: list[list[Variant]]  # the most frequent first
    surnames: set[str]
    unused_aliases: list[str]

    def get_caution(self, group_index: int) -> Caution | None:
        """Return why the group may stand for different holders in different documents, if it may."""
        label = self.labels[group_index]
        if name := parse_person_name(label):
            return None if name.given_names else "part of a name"
        words = label.removeprefix("The ").split()
        is_turn_label = len(label) == 1  # "Q" and "A" in an interview
        if is_turn_label or not words[-1][0].isupper() or compute_word_key(words[-1]) in TITLES:
            return "unnamed"
        if compute_word_key(label) in self.surnames:
            return "part of a name"
        return "unnamed" if any(word.islower() and word not in _LOWER_CASE_NAME_WORDS for word in words) else None

    def find_group(self, name: str) -> int:
        """Return the group that has `name` as a wording, or else the dominant one that contains its words."""
        if name in self.labels:
            return self.labels.index(name)
        query_key = compute_name_key(normalize_wording(name))
        query_words = set(query_key.removeprefix("the ").split())
        partial_matches = Counter[int]()
        for group_index, variants in enumerate(self.variants):
            for wording in (self.labels[group_index], *(variant.wording for variant in variants)):
                key = compute_name_key(wording)
                if key == query_key:
                    return group_index
                if query_words and query_words.issubset(key.split()):
                    partial_matches[group_index] = sum(variant.mention_count for variant in variants)
        if (dominant_index := find_dominant(partial_matches)) is not None:
            return dominant_index
        suggestions = [self.labels[index] for index, _ in partial_matches.most_common(5)]
        suggestions = suggestions or get_close_matches(name, self.labels)
        hint = f" The closest names are: {', '.join(map(repr, suggestions))}." if suggestions else ""
        raise InputError(f"No holder or target is named {name!r}.{hint}")

    def iter_merged_variants(self) -> Iterator[tuple[str, Variant]]:
        """Yield each wording that is counted under another label, with that label. Frequent groups come first."""
        groups = zip(self.labels, self.variants, strict=True)
        merged_groups = [group for group in groups if any(variant.wording != group[0] for variant in group[1])]
        merged_groups.sort(key=lambda group: (-sum(variant.mention_count for variant in group[1]), group[0]))
        for label, variants in merged_groups:
            yield from ((label, variant) for variant in variants if variant.wording != label)


class NameCollector:
    """Counts wordings while documents stream past. `build_groups` then merges them.

    `aliases` maps a variant to the name to count it as. A variant that maps to itself is never merged.
    """

    def __init__(self, aliases: Mapping[str, str] | None = None) -> None:
        self._aliases = {
            normalize_wording(variant): normalize_wording(name) for variant, name in (aliases or {}).items()
        }
        if "" in self._aliases or "" in self._aliases.values():
            raise InputError("An alias has an empty variant or name. Each alias needs both.")
        self._alias_keys = set(map(compute_name_key, self._aliases))
        self._forms_by_key: dict[str, NameForm] = {}
        self._forms_by_wording: dict[str, NameForm] = {}

    def has_alias(self, wording: str) -> bool:
        return compute_name_key(wording) in self._alias_keys

    def add_mention(self, wording: str, document_index: int) -> NameForm:
        """Count one occurrence of a normalized `wording`. Documents must arrive in order."""
        form = self._forms_by_wording.get(wording)
        if form is None:
            form = self._forms_by_wording[wording] = self._get_or_create_form(wording)
        form.wording_counts[wording] = form.wording_counts.get(wording, 0) + 1
        if not form.document_indices or form.document_indices[-1] != document_index:
            form.document_indices.append(document_index)
        return form

    def build_groups(self, document_count: int) -> tuple[NameGroups, list[int]]:
        """Return the groups, and the group index of each `NameForm.index`."""
        forms_by_key = dict(self._forms_by_key)
        unused_aliases = [variant for variant in self._aliases if compute_name_key(variant) not in forms_by_key]
        alias_forms = [
            (self._get_or_create_form(variant), self._get_or_create_form(name), name)
            for variant, name in self._aliases.items()
        ]
        partition = _Partition(len(self._forms_by_key))
        for variant_form, name_form, name in alias_forms:
            partition.apply_alias(variant_form, name_form, name)
        person_merges, surnames = propose_person_merges(forms_by_key.values(), document_count)
        for merge in (
            *person_merges,
            *_propose_abbreviation_merges(forms_by_key),
            *propose_article_merges(forms_by_key),
            *propose_topic_merges(forms_by_key, document_count),
        ):
            if merge.variant.key not in self._alias_keys:
                partition.apply_merge(merge)

        forms_by_root: dict[int, list[NameForm]] = defaultdict(list)
        for form in forms_by_key.values():
            forms_by_root[partition.find_root(form.index)].append(form)
        groups = NameGroups([], [], surnames, unused_aliases)
        group_indices = [0] * len(forms_by_key)
        for root, forms in forms_by_root.items():
            for form in forms:
                group_indices[form.index] = len(groups.labels)
            label = partition.forced_labels.get(root) or _select_label(forms, partition.variant_rules)
            groups.labels.append(label)
            groups.variants.append(_list_variants(forms, label, partition))
        return groups, group_indices

    def _get_or_create_form(self, wording: str) -> NameForm:
        key = compute_name_key(wording)
        if key not in self._forms_by_key:
            self._forms_by_key[key] = NameForm(key, len(self._forms_by_key))
        return self._forms_by_key[key]


class _Partition:
    """A union-find structure over form indices, in which aliases take precedence over proposed merges."""

    def __init__(self, form_count: int) -> None:
        self._parents = list(range(form_count))
        self._isolated_indices: set[int] = set()
        self.forced_labels: dict[int, str] = {}  # by root
        self.variant_rules: dict[int, MergeRule] = {}
        self.destination_rules: dict[int, MergeRule] = {}

    def find_root(self, index: int) -> int:
        while self._parents[index] != index:
            self._parents[index] = self._parents[self._parents[index]]
            index = self._parents[index]
        return index

    def apply_alias(self, variant_form: NameForm, name_form: NameForm, name: str) -> None:
        """In a chain of aliases, the last name is the label."""
        if variant_form is name_form:
            self._isolated_indices.add(variant_form.index)
        root = self.find_root(name_form.index)
        self.forced_labels.setdefault(root, name)
        self._parents[self.find_root(variant_form.index)] = root
        self.variant_rules[variant_form.index] = "alias"

    def apply_merge(self, merge: Merge) -> None:
        """Ignore a merge that involves an isolated form, or that would unite two groups that aliases have named."""
        variant_index, destination_index = merge.variant.index, merge.destination.index
        variant_root, root = self.find_root(variant_index), self.find_root(destination_index)
        if destination_index in self._isolated_indices or variant_root == root:
            return
        if variant_root in self.forced_labels:
            if root in self.forced_labels:
                return
            self.forced_labels[root] = self.forced_labels[variant_root]
        self._parents[variant_root] = root
        self.variant_rules.setdefault(variant_index, merge.rule)
        self.destination_rules.setdefault(destination_index, merge.rule)


def _propose_abbreviation_merges(forms_by_key: Mapping[str, NameForm]) -> Iterator[Merge]:
    for name_key, abbreviation_keys in _ABBREVIATIONS.items():
        forms = [forms_by_key[key] for key in (name_key, *abbreviation_keys) if key in forms_by_key]
        yield from (Merge(form, forms[0], "abbreviation") for form in forms[1:])


def _select_label(forms: list[NameForm], variant_rules: Mapping[int, MergeRule]) -> str:
    """Prefer a full name to a partial one, then a name without a title, then the most frequent wording."""
    if len(forms) == 1:
        return forms[0].wording

    def rank_form(form: NameForm) -> tuple[object, ...]:
        rule = variant_rules.get(form.index)
        is_complete, is_preferred = rule not in _PARTIAL_NAME_RULES, rule not in ("title", "abbreviation")
        return is_complete, is_preferred, *rank_wording(form.wording, sum(form.wording_counts.values()))

    return max(forms, key=rank_form).wording


def _list_variants(forms: list[NameForm], label: str, partition: _Partition) -> list[Variant]:
    variants = []
    for form in forms:
        rule: MergeRule = "spelling"
        if label not in form.wording_counts:
            rule = partition.variant_rules.get(form.index) or partition.destination_rules.get(form.index, "alias")
        variants += [Variant(wording, count, rule) for wording, count in form.wording_counts.items()]
    return sorted(variants, key=lambda variant: (-variant.mention_count, variant.wording))
