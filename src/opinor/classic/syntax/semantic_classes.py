"""The seven semantic classes (2005, section 3.1) and WordNet's hypernyms (2006, section 3.1)."""

from opinor.classic.syntax.dependency_tree import DependencyTree
from opinor.text.wordnet import Sense, load_senses

SOURCE_CLASSES = frozenset({"authority", "government", "human", "media", "organization", "name"})

_NO_SENSE = Sense("", "", "")
_WORDNET_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_CLASS_BY_ENTITY_TYPE = {"PERSON": "name", "GPE": "name", "LOC": "name", "NORP": "human", "ORG": "organization"}
_HUMAN_PRONOUNS = frozenset("i me my we us our you your he him his she her they them their who whom whose".split())
# Overrides for words that news text rarely uses in their first WordNet sense.
_CLASS_BY_LEMMA = {
    **dict.fromkeys("administration ministry cabinet regime state nation side".split(), "government"),
    **dict.fromkeys("authority leadership source".split(), "authority"),
    **dict.fromkeys("report paper daily editorial article statement radio agency".split(), "media"),
    **dict.fromkeys("group opposition movement campaign".split(), "organization"),
    **dict.fromkeys("many some other others those everyone everybody nobody anyone someone".split(), "human"),
}


def get_sense(tree: DependencyTree, token: int) -> Sense:
    return load_senses().get(f"{tree.lemmas[token]}.{_WORDNET_POS.get(tree.pos[token])}", _NO_SENSE)


def get_semantic_class(tree: DependencyTree, token: int, sense: Sense) -> str:
    """Return one of `SOURCE_CLASSES`, "other" for a nominal that cannot be a source, or "" for a non-nominal."""
    pos, entity_type = tree.pos[token], tree.entity_types[token]
    if pos == "PRON" and tree.lower_words[token] in _HUMAN_PRONOUNS:
        return "human"
    if entity_type in ("PERSON", "GPE", "LOC", "NORP"):
        return _CLASS_BY_ENTITY_TYPE[entity_type]
    if pos in ("NOUN", "PROPN", "PRON", "ADJ") and tree.deps[token] != "amod":
        lexical_class = _CLASS_BY_LEMMA.get(tree.lemmas[token]) or sense.semantic_class
        if lexical_class:
            return lexical_class
    if entity_type:
        return _CLASS_BY_ENTITY_TYPE.get(entity_type, "other")
    return {"PROPN": "name", "NOUN": "other"}.get(pos, "")
