import pytest
from helpers.input_files import convert_document

PARAGRAPHS = [
    "Mayor Inés Muñoz praised the new £5 harbour toll on Monday, and urged the council to extend it to the bridge.",
    "Local fishermen oppose the charge, which their union has condemned as “reckless” and unfair to small boats.",
    "The port authority will publish its figures for March next week, and the council votes on Thursday.",
]
ARTICLE_TEXT = "\n\n".join(["Toll divides town", *PARAGRAPHS])


def build_page(*, head="", in_article="", after_article=""):
    paragraphs = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
    return f"""<!doctype html><html><head>{head}<title>Toll</title><script>track("reader")</script></head>
<body class="has-sidebar"><nav><a href="/">Home</a> <a href="/sport">We love sport</a></nav>
<article><h1>Toll divides town</h1>{paragraphs}{in_article}</article>{after_article}
<footer>Subscribe to our newsletter.</footer></body></html>"""


@pytest.mark.parametrize("codec", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("head", ["", '<meta charset="utf-8">', '<meta charset="ISO-8859-1">'])
def test_article_is_decoded_despite_a_missing_or_stale_declaration(tmp_path, codec, head):
    assert convert_document(tmp_path / "a.html", build_page(head=head).encode(codec)).text == ARTICLE_TEXT


@pytest.mark.parametrize(
    ("charset", "name"), [("windows-1251", "Иванов"), ("shift_jis", "田中"), ("iso-8859-15", "Œ€")]
)
def test_declared_legacy_charset_is_used(tmp_path, charset, name):
    page = f'<meta http-equiv="Content-Type" content="text/html; charset={charset}"><p>{name} hates it.</p>'
    assert convert_document(tmp_path / "a.html", page.encode(charset)).text == f"{name} hates it."


@pytest.mark.parametrize("class_name", ["social-policy", "share-price", "related-party", "bar-council", "rating"])
def test_paragraph_is_kept_despite_a_class_that_resembles_boilerplate(tmp_path, class_name):
    page = build_page(in_article=f'<div class="{class_name}"><p>Tomas Reis hates it.</p></div>')
    assert convert_document(tmp_path / "a.html", page).text == f"{ARTICLE_TEXT}\n\nTomas Reis hates it."


@pytest.mark.parametrize("position", ["in_article", "after_article"])
@pytest.mark.parametrize(
    "boilerplate",
    [
        '<div id="comments"><article><p>I hate this paper.</p><p>Truly.</p></article></div>',
        '<div class="newsletter-box"><p>You will love our newsletter.</p></div>',
        '<div class="share-buttons"><p>We hope you share this.</p></div>',
        '<ul><li><a href="/a">We love sport</a></li></ul>',
        '<p style="display: none">She hates it.</p><p hidden>She hates it.</p>',
    ],
)
def test_boilerplate_is_omitted(tmp_path, position, boilerplate):
    assert convert_document(tmp_path / "a.html", build_page(**{position: boilerplate})).text == ARTICLE_TEXT


def test_teaser_for_another_page_is_omitted(tmp_path):
    teaser = '<div><article><h3><a href="/b">Bridge closed</a></h3><p>Drivers hate it.</p></article></div>'
    assert convert_document(tmp_path / "a.html", build_page(after_article=teaser)).text == ARTICLE_TEXT


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<blockquote><p>I hate it.</p><p>I fear it.</p></blockquote>", "“I hate it.\n\n“I fear it.”"),
        ("<p>She <del>never </del>praised it.</p>", "She praised it."),
        ("<blockquote>“I hate it.”</blockquote>", "“I hate it.”"),
        ("<blockquote><p>I hate it.</p><footer>Tom Breck</footer></blockquote>", "“I hate it.” — Tom Breck"),
        ("<blockquote><p>I hate it.</p><cite>Tom Breck</cite></blockquote>", "“I hate it.” — Tom Breck"),
        ("<div>The\n  <b>Dock\nUnion</b>\nhates it.<br><br>It closed.</div>", "The Dock Union hates it.\n\nIt closed."),
        ("<table><tr><td>She hates\nit.</td><td>He loves it.</td></tr></table>", "She hates it.\n\nHe loves it."),
    ],
)
def test_block_layout(tmp_path, markup, expected):
    assert convert_document(tmp_path / "a.html", build_page(in_article=markup)).text == f"{ARTICLE_TEXT}\n\n{expected}"


def test_fragment_is_read(tmp_path):
    document = convert_document(tmp_path / "a.htm", "<p>She <b>praised</b> tea &amp; cake.</p>")
    assert document.text == "She praised tea & cake."


@pytest.mark.parametrize("page", ["", "<html><body><script>render()</script></body></html>"])
def test_page_without_text_fails(tmp_path, page):
    assert convert_document(tmp_path / "app.html", page).error.startswith("app.html: The page has no article text")
