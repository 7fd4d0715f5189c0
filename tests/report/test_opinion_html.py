from html.parser import HTMLParser

from helpers.documents import NEWS, make_document, make_sentence
from hypothesis import given, settings
from hypothesis import strategies as st

from opinor import Document, Opinion, Span
from opinor.report.opinion_html import build_cards


class ParsedCard(HTMLParser):
    """The text nodes of a card, each with the classes of its ancestors."""

    def __init__(self, document, opinion_index=0):
        super().__init__()
        self.open_elements, self.text_nodes = [], []
        self.feed(list(build_cards(document))[opinion_index].to_html(document.text))

    def handle_starttag(self, tag, attrs):
        self.open_elements.append((tag, dict(attrs).get("class")))

    def handle_endtag(self, tag):
        assert self.open_elements.pop()[0] == tag

    def handle_data(self, data):
        self.text_nodes.append((data, {class_name for _, class_name in self.open_elements}))

    def get_text(self, *class_suffixes):
        required_classes = {f"opinor-{suffix}" for suffix in class_suffixes}
        return "".join(text for text, classes in self.text_nodes if required_classes <= classes)


TEXT = 'She & <b>he</b> 😀 fear the "toll" now'
RANGES = st.lists(st.integers(0, len(TEXT)), min_size=2, max_size=2, unique=True).map(sorted)
SPANS = RANGES.map(lambda char_range: Span.of(TEXT, char_range))


@settings(max_examples=60)
@given(SPANS, SPANS, st.lists(SPANS, max_size=3))
def test_marks_cover_exactly_their_spans_even_if_they_cross(expression, source, targets):
    card = ParsedCard(Document("1", TEXT, (Opinion(expression, source, targets=tuple(targets)),)))
    assert card.get_text("quote") == TEXT
    assert card.get_text("quote", "expression") == expression.text
    assert card.get_text("quote", "source") == source.text
    target_indices = sorted({index for target in targets for index in range(*target.range)})
    assert card.get_text("quote", "target") == "".join(TEXT[index] for index in target_indices)


def test_a_card_quotes_its_sentence_and_names_the_holder():
    card = ParsedCard(NEWS[0], 1)
    assert card.get_text("quote") == "She criticized the ferry."
    assert card.get_text("underline") == "She criticized the ferry"
    assert card.get_text("chain", "source") == "She = Mayor Ines Varga"


def test_a_card_shows_judgments_authors_and_entities():
    card = ParsedCard(NEWS[2], 3)
    assert card.get_text("chain", "source") == "(author)"
    assert card.get_text("chain", "target") == "her = Ines Varga"
    assert "judgment" in card.get_text("attributes")
    signed_document = make_document("1", make_sentence("I", "hope", holder="Lena Brandt", by_author=True))
    assert ParsedCard(signed_document).get_text("chain", "source") == "I = Lena Brandt (author)"


def test_text_between_distant_spans_is_omitted():
    text = "Varga spoke. " + "The tide turned. " * 50 + "It was a disgrace."
    opinion = Opinion(Span.of(text, (len(text) - 9, len(text) - 1)), Span.of(text, (0, 5)))
    assert ParsedCard(Document("1", text, (opinion,))).get_text("quote") == "Varga … It was a disgrace."
