"""Build parsed sentences and annotated documents from short strings."""

from opinor import Document, Opinion, Span
from opinor.classic.config import ScorerConfig
from opinor.classic.serialization import load_role_labeller
from opinor.classic.srl import label_roles
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.syntax.spacy_parser import parse_sentences
from opinor.classic.train.dataset import parse_documents


def parse_sentence(text):
    return ParsedSentence(parse_sentences([text])[0])


def predict_roles(sentence):
    [arguments] = label_roles([sentence], load_role_labeller(), threshold=ScorerConfig().srl_threshold)
    return arguments


def find_phrase_tokens(sentence, phrase):
    """Return the token range of the first occurrence of `phrase`."""
    words = phrase.split()
    start = next(token for token in range(len(sentence)) if sentence.words[token : token + len(words)] == words)
    return start, start + len(words)


def get_span_text(sentence, token_range):
    return " ".join(sentence.words[slice(*token_range)])


def make_document(text, *links, subjective=()):
    """Each link is (expression, source or None), given as substrings of `text`."""

    def find_span(phrase):
        return phrase and Span.of(text, (text.index(phrase), text.index(phrase) + len(phrase)))

    opinions = tuple(Opinion(find_span(expression), find_span(source)) for expression, source in links)
    return Document(text, text, opinions, subjective=tuple(find_span(phrase).range for phrase in subjective))


def make_parsed_document(text, *links, subjective=()):
    return parse_documents([make_document(text, *links, subjective=subjective)])[0]
