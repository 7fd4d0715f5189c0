import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinor import InputError
from opinor.aggregation.name_groups import NameCollector
from opinor.aggregation.name_normalization import normalize_wording


def group_wordings(wordings, *, aliases=None, document_count=0):
    """Put each wording in a document of its own. Return the groups, and each wording's label."""
    collector = NameCollector(aliases)
    forms = [collector.add_mention(normalize_wording(wording), index) for index, wording in enumerate(wordings)]
    groups, group_indices = collector.build_groups(document_count or len(wordings))
    return groups, [groups.labels[group_indices[form.index]] for form in forms]


def get_labels(*wordings, **options):
    return group_wordings(wordings, **options)[1]


@pytest.mark.parametrize(
    "variant",
    [
        "Mayor Ines Varga",
        "Ms. Ines Varga",
        "INES VARGA",
        "Inés Varga’s",
        "“Ines\nVarga”",
        "the union's former chief executive Ines Varga",
        "Secretary of State Ines Varga",
        "Republican Ines Varga",
        "billionaire Ines Varga",
        "Ines Varga, the mayor of Port Averil",
        "Varga",
        "VARGA",
        "Ms Varga",
        "Senator Varga",
    ],
)
def test_variants_are_labelled_with_the_full_name(variant):
    assert get_labels(variant, variant, "Ines Varga") == ["Ines Varga"] * 3


@pytest.mark.parametrize(
    "wordings",
    [
        ("the U.S.", "US", "the United States"),
        ("The Port Authority", "Port Authority"),
        ("Residents", "residents", "the residents"),
        ("Fishermen", "the fishermen"),
        ("the Government", "the government"),
        ("Zoë", "Zoe\u0308"),
        ("Donald J. Trump", "Donald Trump", "Donald John Trump", "Mr. Trump", "Trump"),
        ("Hillary Rodham Clinton", "Hillary Clinton"),
        ("Obama", "President Obama", "Mr. Obama"),
        ("Bill de Blasio", "Mayor de Blasio"),
        ("the toll", "the new harbour toll"),
        ("the toll", "a toll", "This toll", "the harbour toll", "the proposed toll", "the controversial harbour toll"),
        ("the exemption", "an exemption for small boats"),
    ],
)
def test_equivalent_wordings_are_merged(wordings):
    assert len(set(get_labels(*wordings))) == 1


@pytest.mark.parametrize(
    "wordings",
    [
        ("the Ohio Attorney General's Office", "the Texas Attorney General's Office"),
        ("Virginia General Assembly Republicans", "Maryland General Assembly Republicans"),
        ("General Medical Council", "Medical Council"),
        ("General Social Survey", "Social Survey"),
        ("Major League Baseball", "League Baseball"),
        ("General Electric", "Electric"),
        ("General Mills", "Cheryl Mills"),
        ("Ohio Governor Smith", "Texas Governor Smith"),
        ("Mrs John Smith", "John Smith"),
        ("Mrs Kwame Osei", "Mr Kwame Osei"),
        ("Ines Varga", "Tomas Varga", "Varga"),
        ("Ines Varga", "Mr Varga"),
        ("Oyelaran Osei", "Mrs Osei"),
        ("Anti-slavery Whigs", "Whigs"),
        ("Mr Varga", "Ms Varga", "Varga"),
        ("Senator Varga", "Judge Varga"),
        ("Ines Varga", "a lawyer for Mayor Ines Varga"),
        ("Ines Varga", "impeaching Mayor Ines Varga"),
        ("Ines Varga", "sack Mayor Ines Varga"),
        ("Ines Varga", "Ines Varga's office"),
        ("Ines Varga", "Tomas Okafor and Mayor Ines Varga"),
        ("Ines Varga", "Ines Varga, the union and the council"),
        ("Ines Varga", "Ines"),
        ("Tomas Varga", "Tomas Varga Jr."),
        ("George W. Bush", "George H. W. Bush", "George Bush"),
        ("Steve Israel", "Israel"),
        ("Kim Jong Un", "UN"),
        ("Barry Moody", "Moody's"),
        ("Gerald Ford", "Ford Motor Company", "Ford"),
        ("North Averil", "Averil"),
        ("Baker", "the baker"),
        ("the House", "the house"),
        ("Port Averil", "the mayor of Port Averil"),
        ("Version 3.5", "Version 35"),
        ("the toll", "the harbour toll", "the motorway toll"),
        ("the contract", "the old contract", "the new contract"),
        ("the toll", "the repeal of the toll"),
        ("the toll", "to scrap the toll"),
        ("the campaign", "the anti-toll campaign"),
        ("the police", "the secret police"),
        ("immigration", "illegal immigration"),
        ("his plan", "her plan", "the plan"),
    ],
)
def test_different_referents_are_not_merged(wordings):
    assert get_labels(*wordings) == list(wordings)


def test_a_surname_is_merged_only_with_a_dominant_full_name():
    assert get_labels("Obama", "Michelle Obama", *["Barack Obama"] * 3)[:2] == ["Barack Obama", "Michelle Obama"]
    assert get_labels("Obama", "Michelle Obama", *["Barack Obama"] * 2)[0] == "Obama"


def test_a_title_selects_among_namesakes():
    labels = get_labels("Mr Clinton", "President Clinton", "President Bill Clinton", *["Hillary Clinton"] * 9)
    assert labels[:2] == ["President Bill Clinton"] * 2


def test_a_first_name_is_merged_only_with_a_frequent_person():
    assert get_labels("Ines", *["Ines Varga"] * 10)[0] == "Ines Varga"


@pytest.mark.parametrize(("short", "long"), [("Wong", "Joshua Wong"), ("the risk", "the risk of flooding")])
def test_one_occurrence_in_a_large_collection_is_not_enough_evidence(short, long):
    assert get_labels(short, long, document_count=1000) == [short, long]
    assert len(set(get_labels(short, long, long, long, document_count=1000))) == 1


MIXED_WORDINGS = (
    *("Varga", "Ms Varga", "Mayor Ines Varga", "Ines Varga", "Ines M. Varga", "Mr Okafor", "Okafor"),
    *("the toll", "The harbour toll", "a new toll", "US", "United States"),
)


@given(st.permutations(MIXED_WORDINGS))
def test_labels_do_not_depend_on_document_order(wordings):
    expected = dict(zip(MIXED_WORDINGS, get_labels(*MIXED_WORDINGS), strict=True))
    assert dict(zip(wordings, get_labels(*wordings), strict=True)) == expected


@given(st.lists(st.lists(st.sampled_from("the The Mr Jr. de of . , 's A Ines Varga toll & new".split()), min_size=1)))
def test_every_wording_is_a_variant_of_exactly_one_group(word_lists):
    wordings = [normalize_wording(" ".join(words)) for words in word_lists]
    groups, _ = group_wordings(wordings)
    assert sorted(variant.wording for variants in groups.variants for variant in variants) == sorted(set(wordings))
    assert len(set(groups.labels)) == len(groups.labels)
    assert {groups.get_caution(index) for index in range(len(groups.labels))} <= {None, "unnamed", "part of a name"}


def test_an_alias_forces_a_merge_and_sets_the_label():
    wordings = ("Ms. Varga", "Mayor Tomas Varga", "Tomas Varga", "Ines Varga")
    aliases = {"ms varga": "T. Varga", "Tomas Varga": "T. Varga"}
    assert get_labels(*wordings, aliases=aliases) == ["T. Varga"] * 3 + ["Ines Varga"]


@pytest.mark.parametrize(
    "pair", [("Obama", "Barack Obama"), ("Donald Trump", "Donald J. Trump"), ("the toll", "the harbour toll")]
)
def test_an_alias_to_itself_forbids_a_merge_on_either_side(pair):
    for wording in pair:
        assert get_labels(*pair, aliases={wording: wording}) == list(pair)


def test_aliases_may_form_chains_and_cycles():
    for aliases in {"A": "B", "B": "C"}, {"B": "C", "A": "B"}:
        assert get_labels("A", "B", "C", aliases=aliases) == ["C"] * 3
    assert len(set(get_labels("A", "B", aliases={"A": "B", "B": "A"}))) == 1


def test_each_merge_is_listed_with_its_rule():
    wordings = ["Ines Varga", "Ines Varga", "INES VARGA", "Mayor Ines Varga", "Ines M. Varga", "Varga", "the mayor"]
    groups, _ = group_wordings(wordings, aliases={"the mayor": "Ines Varga"})
    assert {variant.wording: variant.rule for _, variant in groups.iter_merged_variants()} == {
        "INES VARGA": "spelling",
        "Mayor Ines Varga": "title",
        "Ines M. Varga": "middle name",
        "Varga": "surname",
        "the mayor": "alias",
    }


def test_groups_that_may_mix_holders_have_a_caution():
    expected = {
        "Ines Varga": None,
        "Tomas Varga": None,
        "Bank of Averil": None,
        "Averil": None,
        "Lena King": None,
        "Senate Republicans": None,
        "Republicans": None,
        "Varga": "part of a name",
        "Mr Okafor": "part of a name",
        "the minister": "unnamed",
        "Q": "unnamed",
        "The Mayor": "unnamed",
        "officials in Averil": "unnamed",
    }
    groups, _ = group_wordings(list(expected))
    assert {label: groups.get_caution(index) for index, label in enumerate(groups.labels)} == expected


def test_a_group_is_found_by_a_variant_or_by_unambiguous_words():
    groups, _ = group_wordings(["Mayor Ines Varga", "Ines Varga", "Tomas Okafor", "Lena Okafor", "the harbour toll"])
    queries = ["mayor ines varga", "Varga", "toll"]
    assert [groups.labels[groups.find_group(query)] for query in queries] == ["Ines Varga"] * 2 + ["the harbour toll"]
    with pytest.raises(InputError, match="closest names are: 'Tomas Okafor', 'Lena Okafor'"):
        groups.find_group("Okafor")
