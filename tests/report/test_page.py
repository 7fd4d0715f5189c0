"""The report in Chromium."""

import csv
from dataclasses import replace

import pytest
from helpers.browser import chromium, page  # noqa: F401
from helpers.documents import NEWS, make_document, make_sentence
from playwright.sync_api import expect

from opinor import Document
from opinor.report import build_report, holder_table, stance_table
from opinor.report.opinion_html import build_cards

# ruff: noqa: F811

ALL_EXPRESSIONS = [opinion.expression.text for document in NEWS for opinion in document.opinions if opinion.polarity]


@pytest.fixture
def open_report(page, tmp_path):
    path = tmp_path / "report.html"

    def open_report(documents, fragment="", **options):
        path.write_text(build_report(documents, **options).html, encoding="utf-8")
        page.goto(path.as_uri() + fragment)
        page.wait_for_function("() => !loading.textContent.startsWith('Opening') || loading.hidden")

    yield open_report
    assert {url.partition("#")[0] for url in page.requested} == {path.as_uri()}


def get_texts(page, selector):
    page.wait_for_selector("main[aria-busy=false]")
    return page.locator(selector).all_text_contents()


def get_expressions(page):
    return get_texts(page, "mark.opinor-expression")


def get_cell_titles(page, panel):
    page.wait_for_selector("main[aria-busy=false]")
    return page.locator(f"{panel} td button").evaluate_all("buttons => buttons.map(button => button.title)")


def download_rows(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tab_to(page, selector):
    for _ in range(50):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab does not reach {selector}")


def test_the_page_agrees_with_the_tables(page, open_report):
    open_report(NEWS)
    assert sorted(get_cell_titles(page, "#matrix")) == sorted(
        f"{row.holder} → {row.target}: {row.positive} positive, {row.negative} negative"
        for row in stance_table(NEWS).itertuples()
    )
    table = holder_table(NEWS)
    assert get_texts(page, "#holders .name") == table.holder.fillna("(no holder named)").tolist()
    expected_counts = table[["opinions", "documents", "positive", "negative"]].astype(str).values.flatten().tolist()
    assert get_texts(page, "#holders tbody td:not(.bar-cell)") == expected_counts
    assert [int(row["opinions"]) for row in download_rows(page, "#save-holders")] == table.opinions.tolist()


def test_cards_match_the_notebook_after_astral_characters_and_omitted_text(page, open_report):
    sentences = ["It rained 😀.", make_sentence("Zoë 𝔸 & Co", "fears", "the <b> 😀 toll"), "It snowed."]
    document = make_document("1", *sentences, *sentences)
    open_report([document])
    cards_html = "".join(card.to_html(document.text) for card in build_cards(document))
    selector = ".opinor-chain, .opinor-quote"
    expected = page.evaluate(
        "([html, selector]) => Array.from(new DOMParser().parseFromString(html, 'text/html')"
        ".querySelectorAll(selector), element => element.outerHTML)",
        [cards_html, selector],
    )
    assert len(expected) == 4
    assert page.locator(selector).evaluate_all("elements => elements.map(element => element.outerHTML)") == expected


def test_each_count_leads_to_its_sentences(page, open_report):
    open_report(NEWS)
    for label, expected in [
        ("Ines Varga → the toll: 2 positive, 0 negative", ["praised", "defended"]),
        ("(author) → Ines Varga: 0 positive, 1 negative", ["shameful of"]),
        ("Ines Varga → Courier: 2 positive, 1 negative", ["praised", "criticized", "likes"]),
        ("All → Gazette: 1 positive, 1 negative", ["defended", "condemned"]),
        ("Ines Varga: 3 positive opinions", ["praised", "defended", "likes"]),
        ("(no holder named): 1 opinion", ["feared"]),
        ("the toll: 3 opinions", ["praised", "oppose", "defended"]),
        ("Week of 30 Mar 2026: 4 opinions, 1 positive, 2 negative, 1 neutral", ALL_EXPRESSIONS[5:]),
    ]:
        page.get_by_label(label, exact=True).click()
        assert get_expressions(page) == expected
        page.click("#back")
        expect(page.locator("mark.opinor-expression")).to_have_text(ALL_EXPRESSIONS)


def test_each_control_filters_the_sentences(page, open_report):
    open_report(NEWS)
    for name, value, expected in [
        ("search", "CAFE", ["condemned"]),
        ("search", 'varga "the ferry"', ["criticized"]),
        ("search", "a2", ["defended", "condemned"]),
        ("search", "(.*", []),
        ("holder_search", "mayor ines", ["praised", "criticized", "defended", "likes"]),
        ("target_search", "varga", ["shameful of"]),
        ("polarity", "positive", ["praised", "defended", "likes"]),
        ("kind", "statement", ["said"]),
        ("kind", "judgment", ["shameful of"]),
        ("column.outlet", "Gazette", ["defended", "condemned"]),
        ("from", "2026-03-04", ALL_EXPRESSIONS[3:]),
        ("to", "2026-03-04", ALL_EXPRESSIONS[:5]),
        ("confidence", "0.5", ["praised", *ALL_EXPRESSIONS[2:]]),
    ]:
        control = page.locator(f"[name='{name}']")
        (control.select_option if name in ("polarity", "kind", "column.outlet") else control.fill)(value)
        assert get_expressions(page) == expected
        page.click("#clear")
        assert get_expressions(page) == ALL_EXPRESSIONS


def test_a_filter_narrows_every_view(page, open_report):
    open_report(NEWS, "#target=the+toll&polarity=negative")
    page.click("#merged-names summary")
    assert get_cell_titles(page, "#matrix") == ["Fishermen → the toll: 0 positive, 1 negative"]
    assert get_texts(page, "#comparison th button") == ["Courier", "Fishermen"]
    assert get_texts(page, ".ranking .name") == ["Fishermen", "the toll"]
    expect(page.locator("#filter-summary")).to_have_text("Target: the toll · Polarity: Negative")
    expect(page.locator("#chart .segment")).to_have_count(1)
    expect(page.locator("#merged-names dd")).to_have_text(["The toll (1, spelling)"])


def test_groups_are_compared_by_any_two_dimensions(page, open_report):
    open_report(NEWS, "#holder=Ines+Varga")
    page.select_option("#compare-rows", "column.outlet")
    page.select_option("#compare-by", "month")
    assert get_cell_titles(page, "#comparison")[2:] == [
        "Courier → Mar 2026: 1 positive, 1 negative",
        "Courier → Apr 2026: 1 positive, 0 negative",
        "Gazette → Mar 2026: 1 positive, 0 negative",
    ]


def test_the_state_survives_reload_back_and_forward(page, open_report):
    open_report(NEWS)
    page.locator("[name=holder_search]").press_sequentially("varga")
    page.select_option("[name=order]", "uncertain")
    page.reload()
    assert get_expressions(page) == ["criticized", "praised", "defended", "likes"]
    expect(page.locator("[name=holder_search]")).to_have_value("varga")
    page.go_back()
    page.go_back()
    expect(page.locator("mark.opinor-expression")).to_have_text(ALL_EXPRESSIONS)
    expect(page.locator("[name=holder_search]")).to_have_value("")
    page.go_forward()
    expect(page.locator("#chips button")).to_have_text(["Holder: “varga” ×"])


def test_invalid_values_in_the_address_are_ignored(page, open_report):
    open_report(NEWS, "#kind=x&from=2026-13-45&compare_by=constructor&holder_sort=key&confidence=high&other=1")
    assert get_expressions(page) == ALL_EXPRESSIONS


def test_rankings_are_sorted_by_the_count_shown(page, open_report):
    sentences = [make_sentence("Dockers", "fear", "the toll", "negative")] * 2
    open_report([*NEWS, make_document("a5", *sentences)])
    page.click("#holder-sort-negative")
    assert get_texts(page, "#holders tbody td:last-child")[:-1] == ["2", "1", "1", "1", "1", "0"]


def test_the_filtered_rows_are_saved_with_their_sentences(page, open_report):
    sentence = make_sentence("=SUM(1)", "hates", ('the "café",\nsadly', "the toll"), "negative")
    open_report([*NEWS, make_document("a5", sentence, outlet="Gazette")], "#column.outlet=Gazette&polarity=negative")
    first_row, second_row = download_rows(page, "#save-rows")
    assert first_row == {
        "id": "a2",
        "title": "Cousins at odds",
        "date": "2026-03-04",
        "outlet": "Gazette",
        "holder": "Tomas Okafor",
        "targets": "the café",
        "polarity": "negative",
        "kind": "opinion",
        "confidence": "0.9",
        "expression": "condemned",
        "sentence": "Tomas Okafor condemned the café.",
    }
    assert (second_row["holder"], second_row["sentence"]) == ("'=SUM(1)", f"'{sentence.text}")


def test_a_sentence_is_shown_in_its_context(page, open_report):
    sentence = make_sentence("Dockers", "oppose", "the toll")
    open_report([make_document("1", "Alpha rang.", "Bravo rang.", sentence, "Charlie rang.")], context=1)
    page.click("#context-0")
    expect(page.locator("#context-text")).to_have_text("[…] Bravo rang. Dockers oppose the toll. Charlie rang. […]")
    expect(page.locator("#context-text mark")).to_have_text(sentence.text)
    page.keyboard.press("Escape")
    expect(page.locator("#context-0")).to_be_focused()


def test_keyboard_navigation_reaches_a_cell_and_returns_to_it(page, open_report):
    open_report(NEWS)
    tab_to(page, "#matrix tbody button")
    for key in "ArrowRight", "ArrowDown":
        page.keyboard.press(key)
    cell = page.get_by_label("Fishermen → the toll")
    expect(cell).to_be_focused()
    page.keyboard.press("Enter")
    assert get_expressions(page) == ["oppose"]
    expect(page.locator("#sentences")).to_be_focused()
    page.keyboard.press("Escape")
    expect(cell).to_be_focused()
    expect(page.locator("mark.opinor-expression")).to_have_text(ALL_EXPRESSIONS)
    tab_to(page, "#chart button")
    page.keyboard.press("End")
    expect(page.locator("#chart-caption")).to_contain_text("Week of 30 Mar 2026: 4 opinions")
    page.keyboard.press("Space")
    assert get_expressions(page) == ALL_EXPRESSIONS[5:]


def test_a_date_can_be_typed_and_corrected(page, open_report):
    open_report(NEWS)
    page.focus("[name=from]")
    page.keyboard.type("04042026")
    assert get_expressions(page) == ALL_EXPRESSIONS[5:]
    page.keyboard.press("Backspace")
    page.keyboard.type("2025")
    expect(page.locator("[name=from]")).to_have_value("2025-04-04")


def test_keys_keep_their_default_actions_in_the_sentences(page, open_report):
    open_report(NEWS * 5)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("PageDown")
    page.wait_for_function("() => sentences.scrollTop > 0")
    page.evaluate("getSelection().selectAllChildren(document.querySelector('.opinor-quote'))")
    page.keyboard.press("Control+C")
    page.focus("#sentences")
    tab_to(page, "#cards button")
    tab_to(page, "[name=search]")
    page.keyboard.press("Control+V")
    expect(page.locator("[name=search]")).to_have_value("Mayor Ines Varga praised the toll.")


def test_each_table_and_list_is_one_tab_stop(page, open_report):
    open_report(NEWS)
    for container in "#matrix table", "#comparison table", "#chart", "#holders table", "#targets table", "#cards":
        tab_to(page, f"{container} button")
        page.keyboard.press("Tab")
        assert not page.evaluate("selector => document.activeElement.closest(selector)", container)
        page.keyboard.press("Shift+Tab")


def test_markup_in_any_field_stays_text(page, open_report):
    markup = "</script><script>alert(1)</script><img src=x onerror=alert(2)> $data <!--"
    sentence = make_sentence(f"Varga {markup}", "praised", "him", "positive", via=(markup,), entity=f"Ann {markup}")
    meta = {"title": markup, "url": "javascript:alert(3)", f"date {markup}": "2026-03-02", markup: markup}
    documents = [make_document(markup, sentence, **meta), Document(markup, "", error=markup)]
    open_report(documents, title=markup, date_column=f"date {markup}", columns=[markup])
    page.click("#comparison tbody tr:last-child td button")
    assert get_texts(page, ".opinor-quote") == [sentence.text]
    page.click("#context-0")
    assert page.title() == markup
    for selector in "h1 #contents #matrix #comparison #targets #chips #cards #failures #timeline #context".split():
        expect(page.locator(selector)).to_contain_text(markup)
    assert page.locator("img, a, main script, header script, dialog script").count() == 0


def test_views_are_hidden_without_polarity_targets_or_dates(page, open_report):
    open_report([make_document("a1", make_sentence("Fishermen", "oppose"), make_sentence("Fishermen", "fear"))])
    assert get_texts(page, "#holders tbody td") == ["2", "1", ""]
    for selector in "#matrix #comparison #timeline #targets [name=polarity] [name=kind] [name=from]".split():
        expect(page.locator(selector)).to_be_hidden()
    expect(page.locator("#no-polarity")).to_be_visible()
    assert get_expressions(page) == ["oppose", "fear"]


def test_the_chart_is_no_more_precise_than_most_dates(page, open_report):
    sentence = make_sentence("Fishermen", "oppose")
    open_report([make_document("1", sentence, date=value) for value in ("2026-05", "2026-03", "2026", None)])
    titles = page.locator("#chart button").evaluate_all("bars => bars.map(bar => bar.title)")
    assert titles == ["Mar 2026: 1 opinion", "Apr 2026: 0 opinions", "May 2026: 1 opinion"]
    expect(page.locator("#chart-caption")).to_contain_text("Not shown: 2")


def test_a_collection_without_opinions_shows_why(page, open_report):
    open_report([NEWS[3], Document("a5", "", error="Not text.")])
    expect(page.locator("main")).to_be_hidden()
    expect(page.locator("header")).to_contain_text("No opinions were found")
    page.click("#failures summary")
    expect(page.locator("#failures li")).to_have_text("a5: Not text.")


def test_a_large_collection_is_paginated_and_fully_searched(page, open_report):
    def make_boat_document(boat):
        sentences = [make_sentence(f"Boat {boat}", "fears", f"Buoy {buoy}", "negative") for buoy in range(30)]
        return make_document(f"a{boat}", *sentences, "Calm " * 3000 + "seas.")

    open_report(map(make_boat_document, range(30)), context="all")
    assert (len(get_expressions(page)), len(get_texts(page, "#holders .name"))) == (20, 10)
    for more_button, first_new in [
        ("#holders .more", "#holders tbody tr:nth-child(11) .name"),
        ("#matrix .more-rows", "#matrix tbody tr:nth-child(11) th button"),
        ("#matrix .more-columns", "#matrix thead th:nth-child(10) button"),
        ("#sentences .more", "#context-20"),
    ]:
        page.click(more_button)
        expect(page.locator(first_new)).to_be_focused()
    page.fill("[name=search]", '"boat 29" "buoy 29"')
    assert get_texts(page, ".opinor-quote") == ["Boat 29 fears Buoy 29."]


def test_no_name_is_cut_off_on_a_narrow_screen(page, open_report):
    page.set_viewport_size({"width": 390, "height": 700})
    long_document = make_document("x" * 200, make_sentence("Y" * 200, "fears", "z" * 200, "negative"))
    open_report([replace(long_document, meta={"date": "2026-03-09", "outlet": "Courier"}), *NEWS])
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.locator("#matrix .overflow-note")).to_be_visible()
    names = page.locator("th button, .opinor-node > span")
    assert names.evaluate_all("names => names.filter(name => name.scrollWidth > name.clientWidth + 1).length") == 0
    page.get_by_label("Ines Varga: 1 negative opinion").first.click()
    assert get_expressions(page) == ["criticized"]
    expect(page.locator(".opinor-quote")).to_be_in_viewport()
