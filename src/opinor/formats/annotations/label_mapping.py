"""Map the labels of an annotation scheme to their roles in Opinor's data model."""

import re
from collections.abc import Iterator, Mapping

from opinor.document import KINDS, POLARITIES, Opinion
from opinor.errors import InputError

ARGUMENT_ROLES = ("source", "target")
FLAG_ROLES = ("by_author", "targets_unannotated")
LABEL_ROLES = (*KINDS, *ARGUMENT_ROLES, *POLARITIES, "polarity", *FLAG_ROLES, "ignore")
_SYNONYMS_BY_ROLE = {
    "opinion": ("expression", "opinion expression", "polar expression", "cue"),
    "judgment": ("judgement",),
    "source": ("holder", "opinion holder", "has source", "has holder", "source of", "holder of"),
    "target": ("content", "has target", "target of"),
    "polarity": ("sentiment",),
}
_SEPARATORS = re.compile(r"[\s_-]+")


class LabelMapping:
    """Labels are compared without letter case, spaces, hyphens and underscores."""

    def __init__(self, custom_roles: Mapping[str, str] | None = None) -> None:
        roles_by_name = {_normalize_label(role): role for role in LABEL_ROLES}
        self._roles_by_label: dict[str, str] = dict(roles_by_name)
        for synonym_role, synonyms in _SYNONYMS_BY_ROLE.items():
            self._roles_by_label |= dict.fromkeys(map(_normalize_label, synonyms), synonym_role)
        for label, role in (custom_roles or {}).items():
            if _normalize_label(role) not in roles_by_name:
                raise InputError(f"The label {label!r} is mapped to {role!r}. Use one of: {', '.join(LABEL_ROLES)}.")
            self._roles_by_label[_normalize_label(label)] = roles_by_name[_normalize_label(role)]
        self.unmapped_labels: dict[str, None] = {}  # an ordered set

    def get_role(self, label: str) -> str | None:
        return self._roles_by_label.get(_normalize_label(label))

    def is_expression(self, label: str) -> bool:
        """A span that is labelled with a polarity is an expression too."""
        return self.get_role(label) in (*KINDS, *POLARITIES)

    def record_unmapped(self, label: str) -> str:
        """Add `label` to `unmapped_labels`, and return the phrase that describes it in an issue's reason."""
        self.unmapped_labels[label] = None
        return f"labelled {label!r:.60}, which has no role (assign one with --labels)"


def points_to_expression(relation_label: str) -> bool:
    """Return whether a relation reads from its argument to the expression, as `Target_of` does."""
    return _normalize_label(relation_label).endswith("of")


def get_flag_labels(opinion: Opinion) -> Iterator[str]:
    """Yield the labels of the binary attributes that an exporter sets on `opinion`. They map to `FLAG_ROLES`."""
    if opinion.by_author:
        yield "ByAuthor"
    if opinion.targets is None:
        yield "TargetsUnannotated"


def _normalize_label(label: str) -> str:
    return _SEPARATORS.sub("", label).casefold()
