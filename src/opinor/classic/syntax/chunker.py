"""Flatten the dependency tree into chunks with grammatical roles (2005, section 3.1)."""

from dataclasses import dataclass

from opinor.classic.syntax.dependency_tree import NOMINAL_POS, VERBAL_POS, DependencyTree

_CHUNK_INTERNAL_DEPS = frozenset(
    "det predet amod compound nummod nmod quantmod case aux auxpass neg advmod prt acomp punct cc preconj mark".split()
)
_ROLE_BY_DEP = {
    "ROOT": "main",
    "nsubj": "subject",
    "csubj": "subject",
    "expl": "subject",
    "nsubjpass": "passive-subject",
    "csubjpass": "passive-subject",
    "dobj": "object",
    "dative": "object",
    "attr": "predicate",
    "oprd": "predicate",
    "poss": "possessive",
    "appos": "apposition",
    "ccomp": "complement",
    "xcomp": "complement",
    "pcomp": "complement",
    "relcl": "noun-modifier",
    "acl": "noun-modifier",
    "advcl": "verb-modifier",
    "npadvmod": "verb-modifier",
    "parataxis": "aside",
}
_ARGUMENT_ROLES = frozenset({"subject", "passive-subject", "object", "possessive", "by-pp", "of-pp", "according-to"})
_NAMED_PREPOSITIONS = frozenset("by of from for to with among between against in on at about as".split())


@dataclass(slots=True)
class Chunk:
    head: int
    role: str
    phrase_type: str  # NP, VP, PP, ADJP or OTHER
    parent: Chunk | None

    @property
    def is_argument(self) -> bool:
        return self.role in _ARGUMENT_ROLES


def find_chunks(tree: DependencyTree) -> list[Chunk]:
    """Return each token's chunk. A preposition shares its object's chunk; a possessor and "according to" do not."""
    chunks: dict[int, Chunk] = {}
    for token in tree.breadth_first_order:
        head_chunk = chunks.get(tree.heads[token])
        if head_chunk and _is_in_head_chunk(tree, token):
            chunks[token] = head_chunk
        elif head_chunk and tree.deps[token] == "conj":
            chunks[token] = Chunk(token, head_chunk.role, _get_phrase_type(tree, token), head_chunk.parent)
        else:
            chunks[token] = Chunk(token, _get_role(tree, token), _get_phrase_type(tree, token), head_chunk)
    return [chunks[token] for token in range(len(tree))]


def is_according_to_object(tree: DependencyTree, token: int) -> bool:
    return tree.deps[token] == "pobj" and _is_according_to_preposition(tree, tree.heads[token])


def _is_according_to_preposition(tree: DependencyTree, token: int) -> bool:
    return tree.lower_words[token] == "to" and tree.lower_words[tree.heads[token]] == "according"


def _is_in_head_chunk(tree: DependencyTree, token: int) -> bool:
    if tree.deps[token] == "pobj":
        return not is_according_to_object(tree, token)
    return tree.deps[token] in _CHUNK_INTERNAL_DEPS or _is_according_to_preposition(tree, token)


def _get_role(tree: DependencyTree, token: int) -> str:
    if is_according_to_object(tree, token):
        return "according-to"
    if tree.lower_words[token] == "according":
        return "attribution"
    is_prepositional = tree.deps[token] in ("prep", "agent")
    if is_prepositional or tree.deps[token] == "npadvmod":
        noun = tree.find_child(token, "pobj")
        entity_type = tree.entity_types[token if noun is None else noun]
        if entity_type in ("DATE", "TIME"):
            return "time"
        if entity_type in ("GPE", "LOC", "FAC") and tree.lower_words[token] in ("in", "at", "near"):
            return "location"
    if is_prepositional:
        return f"{tree.lower_words[token]}-pp" if tree.lower_words[token] in _NAMED_PREPOSITIONS else "other-pp"
    return _ROLE_BY_DEP.get(tree.deps[token], "other")


def _get_phrase_type(tree: DependencyTree, token: int) -> str:
    if tree.deps[token] in ("prep", "agent"):
        return "PP"
    if tree.pos[token] in VERBAL_POS:
        return "VP"
    if tree.pos[token] in NOMINAL_POS:
        return "NP"
    return "ADJP" if tree.pos[token] == "ADJ" else "OTHER"
