"""A dependency tree with its derived, model-independent annotations: chunks, senses, noun phrases and quotations."""

from functools import cached_property

from opinor.classic.syntax.chunker import Chunk, find_chunks
from opinor.classic.syntax.dependency_tree import NOMINAL_POS, DependencyTree
from opinor.classic.syntax.semantic_classes import get_semantic_class, get_sense
from opinor.spans import Range
from opinor.text.wordnet import Sense

_NOUN_PHRASE_DEPS = frozenset({"nsubj", "nsubjpass", "dobj", "dative", "pobj", "poss", "attr", "appos"})
_PHRASE_INTERNAL_DEPS = frozenset({"compound", "nummod", "nmod", "amod", "det", "quantmod"})


class ParsedSentence(DependencyTree):
    @cached_property
    def chunks(self) -> list[Chunk]:
        return find_chunks(self)

    @cached_property
    def senses(self) -> list[Sense]:
        return [get_sense(self, token) for token in range(len(self))]

    @cached_property
    def semantic_classes(self) -> list[str]:
        return [get_semantic_class(self, token, sense) for token, sense in enumerate(self.senses)]

    def get_class_or_pos(self, token: int) -> str:
        """Return the token's semantic class, or its part of speech if it has none."""
        return self.semantic_classes[token] or self.pos[token]

    @cached_property
    def noun_phrases(self) -> dict[int, Range]:
        """Spans by head token: a noun with its premodifiers and its "of" phrase, as MPQA annotates sources."""
        phrases: dict[int, Range] = {}
        for token in reversed(range(len(self))):
            dep = self.deps[token]
            if dep in _NOUN_PHRASE_DEPS or (self.pos[token] in NOMINAL_POS and dep not in _PHRASE_INTERNAL_DEPS):
                start, end = self.subtrees[token][0], token + 1
                while start < token and self.pos[start] == "PUNCT":
                    start += 1
                if end < len(self) and self.lower_words[end] == "of" and self.heads[end] == token:
                    of_object = self.find_child(end, "pobj")
                    end = phrases[of_object][1] if of_object in phrases else end
                phrases[token] = start, end
        return dict(reversed(phrases.items()))

    @cached_property
    def in_quotation(self) -> list[bool]:
        """Per token, whether it is inside a quotation, which may open or close in another sentence."""
        quote_tokens = [token for token, word in enumerate(self.words) if word == '"']
        is_inside = len(quote_tokens) % 2 == 1 and self._is_closing_quote(quote_tokens[0])
        flags = []
        for word in self.words:
            is_inside ^= word == '"'
            flags.append(is_inside)
        return flags

    def _is_closing_quote(self, token: int) -> bool:
        follows_punctuation = token > 0 and self.words[token - 1] in (",", ".", "!", "?")
        return follows_punctuation and self.starts[token] == self.starts[token - 1] + 1
