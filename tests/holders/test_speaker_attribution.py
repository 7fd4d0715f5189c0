import pytest
from helpers.marked_text import parse_markup, resolve_holder_names

from opinor import Opinion, Span
from opinor.holders import with_holders

VARGA, REIS = "Ines Varga", "Tomas Reis"
MARK_PAIRS = ['""', "“”", "‘’", "''", "«»", ("``", "''"), ("''", "''"), ("&ldquo;", "&rdquo;"), ("&quot;", "&quot;")]


@pytest.mark.parametrize("marks", MARK_PAIRS)
@pytest.mark.parametrize(
    "marked_text",
    [
        "⟦Tomas Reis⟧ {spoke}. ((⟦I⟧ {hate} the toll,)) {said} ⟦Ines Varga⟧.",
        "⟦Tomas Reis⟧ {spoke}. ⟦Ines Varga⟧ {said}: ((It's late and ⟦we⟧ {hate} the toll.))",
        "⟦Tomas Reis⟧ {spoke}. Ines Varga rose. ((⟦We⟧ {hate} the toll,)) ⟦she⟧ {said}.",
        "⟦Tomas Reis⟧ {spoke}. ((No,)) ⟦Ines Varga⟧ {said}. ((It is late.\n\n((And ⟦I⟧ {hate} it.))",
        "⟦Tomas Reis⟧ {spoke}. ((The toll is *absurd*. It starts in May,)) ⟦Ines Varga⟧ {said}.",
        "⟦Tomas Reis⟧ {spoke}. ((The toll,)) ⟦Ines Varga⟧ {said}, ((is *absurd*.))",
    ],
)
def test_a_quotation_belongs_to_its_speech_tag(marked_text, marks):
    marked_text = marked_text.replace("((", marks[0]).replace("))", marks[1])
    assert resolve_holder_names(marked_text) == [REIS, VARGA, VARGA]


@pytest.mark.parametrize(
    "marked_text",
    [
        # The speech tag is not among the opinions.
        '"The toll is *absurd*," said Ines Varga.',
        'Ines Varga rose at noon. "The toll is *absurd*," she said.',
        'Mayor Ines Varga rose at noon. "The toll is *absurd*," the mayor said.',
        'Ines Varga, the mayor, said: "It starts in May.\n\n"It costs a pound.\n\n"It is *absurd*."',
        'Ines Varga said: "It starts in May.\n"It is *absurd*."',
        'Ines Varga said: "It starts in May.\n\nIt is *absurd*."',
        "⟦I⟧ {fear} a strike, Ines Varga said.",
        # A space or a mark is missing.
        'The vote was close."The toll is *absurd*," Ines Varga said.',
        '"It starts in May," Ines Varga said."It is *absurd*."Tomas Reis left.',
        'Ines Varga said: "It starts in May. It is *absurd*.',
        '"The toll is *absurd*, Ines Varga said.',
        'The toll is *absurd*," Ines Varga said.',
        # A quotation contains another pair of marks.
        "Ines Varga said: “They call it a “fair deal” in town. It is *absurd*.”",
        "\"They call it a 'fair deal' in town. It is *absurd*,\" Ines Varga said.",
        # Block quotations
        "Ines Varga wrote to the council. She said:\n\nThe toll is *absurd*.",
        "In a statement, Ines Varga wrote:\n\n    It starts in May.\n\n    It is *absurd*.",
        "Ines Varga told the council:\n\nI have read the plan.\n\n⟦I⟧ {oppose} it.",
        "Ines Varga replied by email:\n\n> It starts in May.\n> ⟦I⟧ {oppose} it.",
        "Ines Varga told reporters: ⟦We⟧ {oppose} the toll.",
        "Ines Varga tweeted: ⟦i⟧ {hate} the toll",
        "Ines Varga's statement read:\n\n⟦We⟧ {oppose} the toll.",
        "Ines Varga posted:\n\n“The toll is *absurd*.”",
        "Ines Varga was blunt:\n\nThe toll is *absurd*.",
        "Ines Varga was even more emphatic: ⟦I⟧ {oppose} the toll.",
        "Ines Varga had this to say:\n\nThe toll is *absurd*.",
        "Ines Varga did not mince her words:\n\nThe toll is *absurd*.",
        "Ines Varga spoke last. She was blunt:\n\nThe toll is *absurd*.",
        "Ines Varga spoke last. Her reply was short:\n\n⟦I⟧ {oppose} the toll.",
        # Captions
        "> ⟦I⟧ {oppose} the toll.\n> — Ines Varga",
        "“It starts in May.” ― Tomas Reis\n“The toll is *absurd*.” ― Ines Varga\n“It costs a pound.” ― Maya Holt.",
        "Ines Varga on the toll: It is *absurd*",
        "Ines Varga on Monday said: The toll is *absurd*.",
        '"⟦[W]e⟧ {oppose} the toll," said Ines Varga.',
        '"⟦The council and I⟧ {oppose} the toll," said Ines Varga.',
        '"⟦Our only concern⟧ {is} the toll," said Ines Varga.',
        '"The toll is *absurd*." — Ines Varga',
        '"The toll is *absurd*" - Ines Varga, mayor of Averil',
        '"The toll is *absurd*."\n– Mayor Ines Varga',
        "Tomas Reis left.\n\n⟦I⟧ {hate} the toll.\n\n— Ines Varga (@varga_example) May 2, 2026",
        "⟦I⟧ {hate} the toll. — Ines Varga (@varga_example) May 2, 2026",
        'Tomas Reis left.\n\n"The toll is *absurd*." (Ines Varga)',
        'Ines Varga, mayor: "The toll is *absurd*."',
        'Tomas Reis spoke first.\n\nInes Varga, mayor of Averil: "The toll is *absurd*."',
        'Ines Varga on the toll: "*A waste of money*."',
        'Ines Varga on why she voted no: "The toll is *absurd*."',
        "Ines Varga: Toll is *a betrayal*",
        "Toll is *a betrayal* - Ines Varga",
        "Toll is *a betrayal*: Ines Varga",
        "&ldquo;⟦We&rsquo;re⟧ {against} the toll,&rdquo; said Ines Varga.",
        # Indirect speech, where the scorer did not link the judgment to its source
        "⟦Ines Varga⟧ {said} the toll was *absurd*.",
        "Ines Varga said the toll was *absurd*.",
        "According to Ines Varga, the toll is *absurd*.",
        "In ⟦Ines Varga's⟧ {view}, the toll is *absurd*.",
    ],
)
def test_the_speaker_holds_judgments_and_first_persons(marked_text):
    assert set(resolve_holder_names(marked_text)) == {VARGA}


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("The toll is *absurd*. ⟦I⟧ {oppose} it.", ["@", "@"]),
        ('"The room was *filthy*."', ["@"]),
        ("Update: ⟦I⟧ {regret} the error.", ["@"]),
        ("Note: ⟦I⟧ {regret} it.\nNote: it is *bad*.\nNote: *very bad*.", ["@", "@", "@"]),
        ("Pros: *quiet*\nCons: *slow*\nVerdict: *good*", ["@", "@", "@"]),
        ('Update on the toll: "It is *absurd*."', [None]),
        ("The result was clear: The toll is *absurd*.", ["@"]),
        ("Ines Varga - Staff Writer\n\n⟦I⟧ {oppose} the toll.", ["@"]),
        ("The quay in May.\n\nTomas Reis Photo: Averil Press\n\nThe toll is *absurd*.", ["@"]),
        ("Updated May 2, 2026 at 5:13 pm\n\nThe toll is *absurd*.", ["@"]),
        ('Ines Varga on the toll: "It is *fair*."\n\nThat claim is *absurd*.', [VARGA, "@"]),
        (
            "It is *late*.\n\nComments\n\nIt is *fair*.\n\n⟦I⟧ {like} it. Posted by: Ines Varga at May 2, 2026 5:13 PM"
            "\n\nIt is *absurd*. Posted by: treis | Sunday, 03 May 2026 at 10:11 AM",
            ["@", VARGA, VARGA, "treis"],
        ),
        ("Let me say this: The toll is *absurd*.", ["@"]),
        ("The vote was close.\n\nVARGA: ⟦I⟧ {oppose} it.\n\nVarga's reply was *clumsy*.", ["VARGA", "@"]),
        ("*Best* performance: Ines Varga", ["@"]),
        ("Terrible Service: ⟦I⟧ {hated} the wait.", ["@"]),
        ('⟦Ines Varga⟧ {said}: "It is *fair*."\n\nThe toll is *absurd*.', [VARGA, VARGA, "@"]),
        ("Ines Varga said:\n\nIt is *fair*.\n\nThat claim is *absurd*.", [VARGA, "@"]),
        ("I read the minutes. Ines Varga said:\n\nIt is *fair*.\n\n⟦I⟧ {disagree}.", [VARGA, "@"]),
        ("Ines Varga: Toll is *fair*\n\nThe mayor's *clumsy* plan passed on Monday.", [VARGA, "@"]),
        ('"It is *fair*," said Ines Varga. "It is *absurd*," said Tomas Reis.', [VARGA, REIS]),
        ('HOLT: Ines Varga said, "It is *fair*." ⟦I⟧ {disagree}.', [VARGA, "HOLT"]),
        ("\"Tomas Reis told me, '⟦I⟧ {hate} it,' and left,\" said Ines Varga.", [REIS]),
    ],
)
def test_the_speaker_changes_at_the_edges_of_quotations(marked_text, expected):
    assert resolve_holder_names(marked_text) == expected


@pytest.mark.parametrize(
    ("first_label", "second_label", "expected"),
    [
        ("MS. VARGA: ", "MR. REIS: ", ["VARGA", "REIS"]),
        ("Ms. VARGA. ", "Mr. REIS of Ohio. ", ["VARGA", "REIS"]),
        ("Ms. Varga. ", "Mr. Reis. ", ["Varga", "Reis"]),
        ("Ines Varga (Lab): ", "Tomas Reis (Averil North) (Con): ", [VARGA, REIS]),
        ("Ines Varga - CFO: ", "Tomas Reis — Analyst, Holt Bank: ", [VARGA, REIS]),
        ("Ines Varga -- Chief Financial Officer\n", "Tomas Reis -- Analyst\n", [VARGA, REIS]),
        ("Ines Varga - Chief Financial Officer\n", "Tomas Reis - Analyst\n", [VARGA, REIS]),
        ("INES VARGA, MAYOR: ", "TOMAS REIS (via phone): ", ["INES VARGA", "TOMAS REIS"]),
        ("[00:01:03] Ines Varga: ", "[00:01:40] Tomas Reis: ", [VARGA, REIS]),
        ("00:01:03\tInes Varga:\t", "00:01:40\tTomas Reis:\t", [VARGA, REIS]),
        ("Ines Varga (01:03): ", "Tomas Reis [01:40]:\n", [VARGA, REIS]),
        ("Ines Varga  0:03\n", "Tomas Reis   1:02:40\r\n", [VARGA, REIS]),
        ("Oyelaran Adebayo: ", "Xiu Tan: ", ["Oyelaran Adebayo", "Xiu Tan"]),
        ("Varga: ", "Okonjo: ", ["Varga", "Okonjo"]),
        ("Speaker 1: ", "Speaker 2: ", ["Speaker 1", "Speaker 2"]),
        ("SPEAKER_00: ", "SPEAKER_01: ", ["SPEAKER_00", "SPEAKER_01"]),
        ("Interviewer: ", "P3: ", ["Interviewer", "P3"]),
        ("Q ", "THE PRESIDENT: ", ["Q", "THE PRESIDENT"]),
        ("Q. ", "A. ", ["Q", "A"]),
        ("Q: ", "A: ", ["Q", "A"]),
        ("May 2, 2026 5:13 PM Ines Varga: ", "May 2, 2026 5:20 PM treis: ", [VARGA, "treis"]),
        ("I.V.: ", "T.R.: ", ["I.V.", "T.R."]),
        ("Ines Varga 02. May, 2026 at 5:13 pm ", "treis 03. May, 2026 at 7:02 am ", [VARGA, "treis"]),
        ("((Ines Varga)) ", "TR: ", [VARGA, "TR"]),
    ],
)
@pytest.mark.parametrize("separator", ["\n", "\n\n", "\r\n"])
def test_a_turn_belongs_to_its_label(first_label, second_label, expected, separator):
    first_turn = f"{first_label}⟦I⟧ {{support}} the toll.{separator}It is *fair*."
    marked_text = f"{first_turn}{separator}{second_label}⟦We⟧ {{oppose}} it. It is *absurd*."
    assert resolve_holder_names(marked_text) == [expected[0]] * 2 + [expected[1]] * 2


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("MS. VARGA: ", "VARGA"),
        ("Mr. STONE. ", "STONE"),
        ("Senator McREIS. ", "McREIS"),
        ("VARGA: ", "VARGA"),
        ("Ines Varga (Green): ", VARGA),
        ("Ines Varga - CFO: ", VARGA),
        ("[00:01:03] Ines Varga: ", VARGA),
        ("Ines Varga  0:03\n", VARGA),
        ("Oyelaran Adebayo: ", "Oyelaran Adebayo"),
        ("Mr. Reis. ", "Reis"),
        ("The Minister for Transport (Ines Varga): ", VARGA),
        ("00:03 Ines Varga\n", VARGA),
        ("Ines Varga - CFO\n", VARGA),
        ("Ines Varga -- Chief Financial Officer\n\n", VARGA),
        ("Ines Varga (Averil North) (Lab)\n", VARGA),
        ("Harbour Bill\n\nInes Varga: ", VARGA),
        ("Ines Varga says: May 2, 2026 at 5:13 pm\n", VARGA),
        ("Mr. STONE.\n\n", "STONE"),
        ("SENIOR OFFICIAL: ", "SENIOR OFFICIAL"),
        ("A: ", "A"),
        ("Speaker 1: ", "Speaker 1"),
        ("Q ", "Q"),
    ],
)
def test_a_single_turn_belongs_to_its_label(label, expected):
    assert resolve_holder_names(f"{label}⟦I⟧ {{oppose}} the toll.\n\nIt is *absurd*.") == [expected] * 2


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("Ines Varga met Tomas Reis.\nVARGA: ⟦I⟧ {like} the toll.\nREIS: ⟦We⟧ {oppose} it.", [VARGA, REIS]),
        ("We spoke to Ines Varga.\n\nQ: Is it fair?\n\nIV: It is *absurd*.", [VARGA]),
        ("VARGA: ⟦I⟧ {like} the toll. REIS: ⟦I⟧ {oppose} it. VARGA: It is *fair*.", ["VARGA", "REIS", "VARGA"]),
        ("Ines Varga: It starts in May.\nNote: it is *late*.\nTomas Reis: No.", [VARGA]),
        ("Ines Varga: Do ⟦you⟧ {support} the toll?\n\nTomas Reis: No.", [REIS]),
    ],
)
def test_labels_are_linked_to_the_rest_of_the_document(marked_text, expected):
    assert resolve_holder_names(marked_text) == expected


@pytest.mark.parametrize("label_format", ["{}\n", "[{}] ", "{} - "])
def test_an_unpunctuated_label_counts_only_if_it_recurs(label_format):
    varga, reis = label_format.format(VARGA), label_format.format(REIS)
    marked_text = f"{varga}It is *fair*.\n\n{reis}It is *absurd*."
    assert resolve_holder_names(marked_text) == ["@", "@"]
    assert resolve_holder_names(f"{marked_text}\n\n{varga}No.") == [VARGA, REIS]


def test_a_label_is_removed_as_a_source():
    [opinion] = with_holders(*parse_markup("⟦Ines Varga⟧: The toll is {absurd}."))
    assert (opinion.source, opinion.holder) == (None, VARGA)


@pytest.mark.parametrize(
    ("text", "cue", "is_author"),
    [
        ("The toll was criticized last week.", "criticized", False),
        ("Opposition to the toll is growing.", "Opposition", False),
        ("Love this phone.", "Love", True),
        ("Thank you for the quick reply.", "Thank", True),
    ],
)
def test_a_cue_without_a_source_is_held_by_the_speaker_or_by_nobody(text, cue, is_author):
    expression = Span.of(text, (text.index(cue), text.index(cue) + len(cue)))
    [opinion] = with_holders(text, [Opinion(expression, polarity="positive" if is_author else "negative")])
    assert (opinion.holder, opinion.by_author) == (None, is_author)


@pytest.mark.parametrize(
    ("text", "cue", "expected"),
    [
        ("Tomas Reis was accused of neglect by Varga.", "accused", "Varga"),
        ("The toll was criticized by local traders.", "criticized", "local traders"),
        ("Anger at the toll is spreading among commuters.", "Anger", "commuters"),
        ("Concern about the dam was voiced by the Averil Harbour Board.", "Concern", "Averil Harbour Board"),
        ("Tomas Reis was applauded and was replaced by Ines Varga.", "applauded", None),
        ("The toll was criticized by Friday.", "criticized", None),
    ],
)
def test_a_cue_without_a_source_is_held_by_its_agent(text, cue, expected):
    expression = Span.of(text, (text.index(cue), text.index(cue) + len(cue)))
    assert with_holders(text, [Opinion(expression, polarity="negative")])[0].holder == expected


def test_the_author_is_named_if_the_caller_gives_a_name():
    opinions = with_holders(*parse_markup('⟦I⟧ {hate} it. "It is *fair*," said Tomas Reis.'), author=VARGA)
    assert [(opinion.holder, opinion.by_author) for opinion in opinions] == [(VARGA, True), (REIS, False)]
