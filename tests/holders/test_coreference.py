import pytest
from helpers.marked_text import resolve_holder_names

VARGA, REIS = "Ines Varga", "Tomas Reis"


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("Ines Varga spoke last. ⟦She⟧ {criticized} the toll.", [VARGA]),
        ("Oyelaran Adebayo spoke last. ⟦He⟧ {criticized} the toll.", ["Oyelaran Adebayo"]),
        ("Ines Varga arrived at noon. ⟦Ms Varga⟧ {said} no. Later, ⟦Varga⟧ {objected}.", [VARGA] * 2),
        ("⟦Transport Minister Ines Varga⟧ {praised} it. ⟦The minister⟧ {said} it was fair.", [VARGA] * 2),
        ("⟦Ines Varga, the mayor of Averil,⟧ {praised} it. ⟦The mayor⟧ {said} it was fair.", [VARGA] * 2),
        ("⟦The mayor, Ines Varga,⟧ {praised} it.", [VARGA]),
        ("It is fair, {said} ⟦the mayor⟧, Ines Varga.", [VARGA]),
        ("⟦Minister of Trade Ines Varga⟧ {praised} it.", [VARGA]),
        ("⟦Trade and Industry Minister Ines Varga⟧ {praised} it.", [VARGA]),
        ("⟦Ines Varga⟧ {praised} it. ⟦Tomas Reis⟧ {said} no. ⟦She⟧ {said} why.", [VARGA, REIS, VARGA]),
        ("⟦Ines Varga⟧ {said} that Tomas Reis lied. ⟦He⟧ {denied} it.", [VARGA, REIS]),
        ("⟦Zhu Bangzao⟧ {said} no. ⟦Zhu⟧ {added} nothing.", ["Zhu Bangzao"] * 2),
        ("⟦Ines M. Varga⟧ {said} no. ⟦Ines Varga⟧ {added} nothing.", ["Ines M. Varga"] * 2),
        ("⟦Ines\r\nVarga’s⟧ {fears} grew. ⟦VARGA⟧ {said} so.", [VARGA] * 2),
        ("⟦Élodie O’Rourke-Šimić⟧ {said} no. ⟦O’Rourke-Šimić⟧ {said} why.", ["Élodie O'Rourke-Šimić"] * 2),
        ("⟦Varga⟧ {Slams} Harbour Toll\n\n⟦Mayor Ines Varga⟧ {condemned} the toll.", [VARGA] * 2),
        (
            "⟦The Averil Harbour Board⟧ {said} no. ⟦The board⟧ {said} ⟦it⟧ {feared} delays.",
            ["Averil Harbour Board"] * 3,
        ),
        ("The Council for Safer Roads (CSR) met. ⟦The CSR⟧ {wants} lights.", ["Council for Safer Roads"]),
        ("The United States signed. ⟦The U.S.⟧ {wants} more.", ["United States"]),
        ("⟦Local fishermen⟧ {oppose} the toll. ⟦They⟧ {said} it was unfair.", ["Local fishermen"] * 2),
        ("⟦The auditors⟧ {said} no. In May ⟦the auditors⟧ {said} yes.", ["The auditors"] * 2),
    ],
)
def test_coreferent_sources_get_the_fullest_name(marked_text, expected):
    assert resolve_holder_names(marked_text) == expected


@pytest.mark.parametrize(
    "source",
    [
        "residents",
        "An aide to Ines Varga",
        "A spokesman for Mayor Ines Varga",
        "Ines Varga's office",
        "The Varga campaign",
        "The union and Mayor Ines Varga",
        "Critics, including Ines Varga",
        "One Republican",
        "WHO",
    ],
)
def test_a_source_that_merely_contains_a_name_keeps_its_wording(source):
    assert resolve_holder_names(f"⟦Ines Varga⟧ {{spoke}}. ⟦{source}⟧ {{objected}}.") == [VARGA, source]


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("Ines Varga and Tomas Varga met. ⟦Varga⟧ {objected}.", ["Varga"]),
        ("Ines Varga and Tomas Varga met. ⟦Mr Varga⟧ {objected}. ⟦Ms Varga⟧ {agreed}.", ["Tomas Varga", VARGA]),
        ("⟦Tomas Varga⟧ {objected}. ⟦Mrs Varga⟧ {agreed}.", ["Tomas Varga", "Mrs Varga"]),
        ("⟦President Varga⟧ {spoke}. ⟦Lucia Varga⟧ {objected}.", ["Varga", "Lucia Varga"]),
        ("⟦The Supreme Court⟧ {said} no. ⟦The appeals court⟧ {said} yes.", ["Supreme Court", "The appeals court"]),
        ("⟦President Ines Varga⟧ {said} no. ⟦The vice president⟧ {said} yes.", [VARGA, "The vice president"]),
        ("⟦Vice President Ines Varga⟧ {said} no. ⟦The president⟧ {said} yes.", [VARGA, "The president"]),
        ("⟦Rep. Tomas Reis⟧ {said} no. ⟦The president⟧ {said} yes.", [REIS, "The president"]),
        ("⟦Tomas Reis⟧ {said} no. ⟦The head of the delegation⟧ {said} yes.", [REIS, "The head of the delegation"]),
        ("⟦The judge who fined judge Tomas Reis⟧ {said} no.", ["The judge who fined judge Tomas Reis"]),
        ("⟦Some fishermen⟧ {object}, but ⟦fishermen⟧ {want} the quay.", ["Some fishermen", "fishermen"]),
    ],
)
def test_distinct_entities_are_not_merged(marked_text, expected):
    assert resolve_holder_names(marked_text) == expected


@pytest.mark.parametrize(
    "marked_text",
    [
        "⟦She⟧ {criticized} the toll.",
        "Tomas Reis spoke last. ⟦She⟧ {criticized} the toll.",
        "Ines Varga spoke last. ⟦They⟧ {criticized} the toll.",
        '"⟦You⟧ {hate} it," said Ines Varga.',
        "It rained.\n\nKeeps saying that ⟦she⟧ {hates} it.",
        "Ines Varga spoke. ⟦Who⟧ {said} that the toll was fair?",
        "Nobody came. ⟦She⟧ {criticized} the toll.",
        "⟦Nobody⟧ {supports} the toll.",
        "⟦None of the pilots⟧ {support} the toll.",
        "⟦Neither Ines Varga nor Tomas Reis⟧ {supports} the toll.",
        "Harbour Toll Divides Town\n⟦She⟧ {criticized} the toll.",
        "The vote was close.\n\nAnger Over Levy\n\n⟦She⟧ {criticized} the toll.",
        "Ines Varga⟦'s⟧ {fears} grew.",
    ],
)
def test_a_pronoun_without_an_antecedent_has_no_holder(marked_text):
    assert resolve_holder_names(marked_text) == [None]


@pytest.mark.parametrize(
    "name",
    [
        "General Electric",
        "General Mills",
        "General Atomics",
        "General Dynamics",
        "Principal Financial",
        "Major League Soccer",
        "Duke Energy",
        "Cardinal Health",
        "Dean Foods",
        "Justice Democrats",
        "King County",
        "Executive Outcomes",
        "Captain Morgan",
        "Premier Inn",
        "Prince Edward Island",
        "Dr Pepper",
        "Dr Martens",
        "Mayor Brown LLP",
        "Just Eat",
        "Queen Mary University",
        "Ambassador Cruise Line",
        "Marks & Spencer",
        "Mrs John Smith",
    ],
)
def test_a_leading_title_word_that_is_part_of_the_name_is_kept(name):
    assert resolve_holder_names(f"John Smith left early. ⟦{name}⟧ {{opposes}} the tariff.") == [name]


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("⟦General Tomas Reis⟧ {spoke}. ⟦General Reis⟧ {objected}.", [REIS, REIS]),
        (
            "⟦John Smith⟧ {agreed}. ⟦Mrs John Smith⟧ {objected}. ⟦Smith⟧ {sighed}.",
            ["John Smith", "Mrs John Smith", "John Smith"],
        ),
        ("⟦Jan Kołak⟧ {spoke}. ⟦Kolak⟧ {objected}.", ["Jan Kołak"] * 2),
        ("⟦The Member for Averil⟧ (Ines Varga) {objected}.", [VARGA]),
        ("⟦Hugo Chávez⟧ {spoke}. ⟦Chavez⟧ {objected}.", ["Hugo Chávez"] * 2),
        ("⟦Owen&nbsp;O&#39;Neill⟧ {spoke}. ⟦O&#39;Neill⟧ {objected}.", ["Owen O'Neill"] * 2),
        ("Owen&nbsp;Marsh spoke last. ⟦He⟧ {objected}.", ["Owen Marsh"]),
        ("⟦The transport secretary⟧, Grant Holt, {objected}. ⟦Holt⟧ {said} why.", ["Grant Holt"] * 2),
        ("⟦University of Averil law expert Ines Varga⟧ {objected}.", [VARGA]),
        ("⟦President Varga⟧ {slams} toll\n\nThe president Ines Varga spoke. ⟦Varga⟧ {objected}.", [VARGA] * 2),
        ("⟦The senator⟧, Ines Varga of Ohio, {objected}.", [VARGA]),
        ("⟦The company⟧, Norvale Motors, {objected}.", ["Norvale Motors"]),
        ("Ines Varga resigned. ⟦Her letter⟧ {attacks} the toll. ⟦Varga's article⟧ {blames} Reis.", [VARGA] * 2),
        ("I bought it for my father. ⟦He⟧ {loves} it.", ["my father"]),
        ("⟦One of the pilots⟧, Ines Varga, {objected}.", [VARGA]),
        ("⟦Mayor⟧ {slams} toll\n\nMayor Ines Varga spoke on Monday.", [VARGA]),
        ("⟦Dr Varga⟧ {slams} toll\n\nDr Ines Varga spoke on Monday.", [VARGA]),
        ("⟦His rival⟧, the union leader Ines Varga, {objected}.", [VARGA]),
        ("⟦The plant operator⟧, the Averil Power Company, {objected}.", ["Averil Power Company"]),
        ("⟦The head of the largest group⟧, Averil Harbour Board, {objected}.", ["The head of the largest group"]),
        ("⟦The regulator Ofport⟧ {objected}. ⟦The regulator⟧ {said} why.", ["Ofport"] * 2),
        ("Ines Varga resigned. ⟦Her latest essay⟧ {attacks} the toll.", [VARGA]),
        ("Ines Varga and Tomas Reis met on Monday. ⟦They⟧ {oppose} the toll.", ["Ines Varga and Tomas Reis"]),
    ],
)
def test_name_variants_and_appositions_are_linked(marked_text, expected):
    assert resolve_holder_names(marked_text) == expected


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("⟦Ines Varga⟧ {praised} the pilots. Maya Holt manages the depot. ⟦She⟧ {fears} delays.", "Maya Holt"),
        ("⟦Tomas Reis⟧ {said} the wall was weak. Colin Abara designed it. ⟦He⟧ {denies} that.", "Colin Abara"),
        ("⟦Tomas Reis⟧ {said} no. Colin Abara, a baker, arrived late. ⟦He⟧ {said} the toll was fair.", "Colin Abara"),
        ("⟦Ines Varga⟧ {praised} the pilots. Later, Maya Holt bought the depot. ⟦She⟧ {fears} delays.", "Maya Holt"),
        ("⟦Tomas Reis⟧ {praised} the pilots. Okonjo manages the depot. ⟦He⟧ {fears} delays.", "Okonjo"),
        ("⟦Ines Varga⟧ {attacked} the plan. Ruth Okafor wrote it in May. ⟦She⟧ {defended} it.", "Ruth Okafor"),
        ("⟦Tomas Reis⟧ {welcomed} the grant. Jan Kowal has a shop on the quay. ⟦He⟧ {wants} more.", "Jan Kowal"),
        ("⟦Ines Varga⟧ {praised} the pilots. Her successor is Maya Holt. ⟦She⟧ {fears} delays.", "Maya Holt"),
        ("⟦Tomas Reis⟧ {spoke}. The new manager will be Colin Abara, a baker. ⟦He⟧ {said} no.", "Colin Abara"),
        ("⟦Tomas Reis⟧ {resigned}. He was replaced by Colin Abara. ⟦He⟧ {fears} delays.", "Colin Abara"),
        ("⟦Ines Varga⟧ {praised} the pilots. The depot belongs to Maya Holt. ⟦She⟧ {fears} delays.", "Maya Holt"),
        ("⟦Tomas Reis⟧ {said} that he had written to Colin Abara. ⟦He⟧ {added} that it was late.", REIS),
    ],
)
def test_a_pronoun_follows_the_latest_subject(marked_text, expected):
    assert resolve_holder_names(marked_text)[-1] == expected
