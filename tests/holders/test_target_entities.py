from dataclasses import replace

import pytest
from helpers.marked_text import parse_markup, resolve_entity_names

from opinor.holders import with_holders


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("Tomas Reis spoke first. ⟦Ines Varga⟧ then {attacked} <him>.", "Tomas Reis"),
        ("Maya Holt spoke first. ⟦Ines Varga⟧ then {attacked} <her>.", "Maya Holt"),
        ("Tomas Reis drew the map. ⟦Residents⟧ {condemned} <his plan>.", "Tomas Reis"),
        ("Transport Minister Greta Holm resigned. ⟦Unions⟧ {blamed} <the minister>.", "Greta Holm"),
        ("Transport Minister Greta Holm spoke. ⟦Unions⟧ {attacked} <the minister's decision>.", "Greta Holm"),
        ("Greta Holm resigned. ⟦Unions⟧ {blamed} <Ms Holm>.", "Greta Holm"),
        ("Greta Holm runs the depot. ⟦Drivers⟧ {hate} <Holm's rota>.", "Greta Holm"),
        ("Greta Holm runs the depot. ⟦Drivers⟧ {hate} <Holm’s new rota>.", "Greta Holm"),
        ("⟦Drivers⟧ {blamed} <Mayor Ines Varga>.", "Ines Varga"),
        ("⟦Drivers⟧ {blamed} <Okonjo>.", "Okonjo"),
        ('"I saw Colin Abara today," ⟦Ines Varga⟧ {said}. "<He> is *a fraud*."', "Colin Abara"),
        ("The Averil Harbour Board raised fees. ⟦Pilots⟧ {criticized} <the board>.", "Averil Harbour Board"),
        ("The Council for Safer Roads (CSR) met. ⟦Drivers⟧ {attacked} <the CSR>.", "Council for Safer Roads"),
        ("Norvale Motors raised prices. ⟦Dealers⟧ {criticized} <it>.", "Norvale Motors"),
        ('"<He> is *a fraud*," ⟦Ines Varga⟧ {said} of Colin Abara.', "Colin Abara"),
        ("Greta Holm is the transport minister. ⟦Unions⟧ {blamed} <the minister>.", "Greta Holm"),
        ("The toll starts in May. <It> is *absurd*.", "The toll"),
        ("⟦Unions⟧ {Blame} <Holm> For Delays\n\nGreta Holm runs the depot.", "Greta Holm"),
        ("Greta Holm runs the depot. ⟦Drivers⟧ {hate} Holm's <rota>.", "Greta Holm"),
        ("Greta Holm runs the depot. ⟦Drivers⟧ {hate} her <rota>.", "Greta Holm"),
        ("⟦Ines Varga⟧ {praised} <the deputy mayor>, Colin Abara, on Monday.", "Colin Abara"),
        ("Norvale Motors raised prices. ⟦Dealers⟧ {criticized} <Norvale>.", "Norvale Motors"),
        ("The Varga Foundation met. ⟦Dealers⟧ {criticized} <Varga>.", "Varga"),
        ("The Clean Harbours Act passed in May. ⟦Pilots⟧ {oppose} <the law>.", "Clean Harbours Act"),
        ("@Norvale <your app> is *useless*", "Norvale"),
        ("Hey Norvale, <your app> is *useless*", "Norvale"),
        ("Tomas Reis: Will she act?\n\nInes Varga: <Your plan> is *absurd*.", "Tomas Reis"),
        ("Tomas Reis: Will she act?\n\nInes Varga: ⟦I⟧ {thank} <the hon. Gentleman>.", "Tomas Reis"),
        ("Tomas Reis: Will she act?\n\nInes Varga: ⟦I⟧ {thank} <my hon. Friend>.", "Tomas Reis"),
        ('Ines Varga met Maya Holt. "<She> is *a fraud*," ⟦Varga⟧ {said}.', "Maya Holt"),
        ('Ines Varga spoke. ⟦She⟧ {said}: "<She> is *a fraud*."', None),
        ("⟦Drivers⟧ {blamed} <al-Shabab>.", "al-Shabab"),
        ("The airline Norvale cut routes. ⟦Pilots⟧ {criticized} <the airline>.", "Norvale"),
        ("Norvale, a small airline, cut routes. ⟦Pilots⟧ {criticized} <the airline's decision>.", "Norvale"),
        ("<Apple> is *useless*. I sold my Apple laptop.", "Apple"),
        ("Greta Holm spoke. ⟦Drivers⟧ {hate} <the new rota>.", None),
        ("⟦Drivers⟧ {hate} <the new rota>.", None),
        ("⟦Ines Varga⟧ {attacked} <her>.", None),
        ("Tomas Reis spoke. ⟦Drivers⟧ {attacked} <her>.", None),
    ],
)
def test_a_target_gets_the_name_of_its_entity(marked_text, expected):
    assert resolve_entity_names(marked_text) == [expected]


def test_the_order_of_opinions_does_not_change_the_entity_of_a_shared_target():
    text, opinions = parse_markup("Maya Holt spoke first. ⟦Ines Varga⟧ {attacked} <her> as *reckless*.")
    opinions = [replace(opinion, targets=opinions[0].targets) for opinion in opinions]
    for ordered_opinions in (opinions, opinions[::-1]):
        assert [opinion.targets[0].entity for opinion in with_holders(text, ordered_opinions)] == ["Maya Holt"] * 2
