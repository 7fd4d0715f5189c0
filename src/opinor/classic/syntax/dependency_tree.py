"""A dependency tree, with the queries that feature extraction needs."""

from functools import cached_property

from opinor.classic.syntax.spacy_parser import Parse
from opinor.spans import Range

NOMINAL_POS = frozenset({"NOUN", "PROPN", "PRON", "NUM"})
VERBAL_POS = frozenset({"VERB", "AUX"})
SUBJECT_DEPS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
_SUBJECT_INHERITING_DEPS = frozenset(
    {"conj", "xcomp", "advcl", "acomp", "attr", "pcomp", "prep", "dobj", "pobj", "oprd"}
)


class DependencyTree:
    """Tokens are indices, and spans are ranges of tokens."""

    def __init__(self, parse: Parse) -> None:
        self.words, self.starts, self.lemmas, self.tags, self.pos, self.deps, self.heads, self.entity_types = parse
        self.lower_words = [word.lower() for word in self.words]
        self.children: list[list[int]] = [[] for _ in self.words]
        self.breadth_first_order: list[int] = []
        for token, head in enumerate(self.heads):
            (self.breadth_first_order if head == token else self.children[head]).append(token)
        self.depths = [0] * len(self.words)
        for token in self.breadth_first_order:
            self.breadth_first_order += self.children[token]
            for child in self.children[token]:
                self.depths[child] = self.depths[token] + 1

    def __len__(self) -> int:
        return len(self.words)

    def to_char_range(self, span: Range) -> Range:
        last_token = span[1] - 1
        return self.starts[span[0]], self.starts[last_token] + len(self.words[last_token])

    @cached_property
    def subtrees(self) -> list[Range]:
        spans = [(token, token + 1) for token in range(len(self))]
        for token in reversed(self.breadth_first_order):
            head = self.heads[token]
            spans[head] = min(spans[head][0], spans[token][0]), max(spans[head][1], spans[token][1])
        return spans

    def find_head(self, span: Range) -> int:
        """Return the token of `span` nearest the root, preferring words to punctuation. The last one wins ties."""
        return min(range(*span), key=lambda token: (self.pos[token] == "PUNCT", self.depths[token], -token))

    def find_child(self, token: int, *deps: str) -> int | None:
        for child in self.children[token]:
            if self.deps[child] in deps:
                return child
        return None

    def is_passive(self, token: int) -> bool:
        if self.tags[token] != "VBN":
            return False
        if self.find_child(token, "auxpass", "nsubjpass", "agent") is not None:
            return True
        if self.deps[token] == "conj" and self.find_child(token, "aux", "nsubj") is None:
            return self.is_passive(self.heads[token])
        return self.deps[token] in ("acl", "advcl", "amod") and self.find_child(token, "aux") is None

    def find_first_conjunct(self, token: int) -> int:
        """Return the token whose grammatical function `token` shares through coordination or apposition."""
        while self.deps[token] in ("conj", "appos"):
            token = self.heads[token]
        return token

    @cached_property
    def subjects(self) -> list[int | None]:
        """Each token's subject: explicit, or inherited through control, coordination or a relative clause."""
        subjects: list[int | None] = [None] * len(self)
        for token in self.breadth_first_order:
            head, dep = self.heads[token], self.deps[token]
            explicit_subject = self.find_child(token, *SUBJECT_DEPS)
            if dep in ("relcl", "acl") and (explicit_subject is None or self.tags[explicit_subject] in ("WP", "WDT")):
                subjects[token] = head
            elif explicit_subject is not None:
                subjects[token] = explicit_subject
            elif dep == "xcomp" and (controller := self.find_child(head, "dobj")) is not None:
                subjects[token] = controller
            elif dep in _SUBJECT_INHERITING_DEPS:
                subjects[token] = subjects[head]
        return subjects

    def find_path(self, start: int, end: int) -> tuple[list[int], list[int]]:
        """Return the path from `start` to `end` as its ascending and descending tokens, without the common ancestor."""
        ascending, descending = [], []
        while start != end and (self.depths[start] or self.depths[end]):
            if self.depths[start] >= self.depths[end]:
                ascending.append(start)
                start = self.heads[start]
            else:
                descending.append(end)
                end = self.heads[end]
        if start != end:  # the tokens have different roots
            ascending.append(start)
            descending.append(end)
        return ascending, descending[::-1]

    def format_path(self, start: int, end: int) -> str:
        ascending, descending = self.find_path(start, end)
        return (
            "<".join([self.deps[token] for token in ascending])
            + "^"
            + ">".join([self.deps[token] for token in descending])
        )
