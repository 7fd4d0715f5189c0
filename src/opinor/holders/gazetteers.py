"""Word lists for mention parsing, in lower case. Open word classes are text files in data/."""

from functools import cache
from pathlib import Path

from opinor.text.word_lists import HONORIFICS, read_word_list
from opinor.text.word_lists import PARTICLES as PARTICLES
from opinor.text.word_lists import TITLES as TITLES

_DATA_DIRECTORY = Path(__file__).with_name("data")
PERSON_NOUNS_PATH = _DATA_DIRECTORY / "person_nouns.txt"
GROUP_NOUNS_PATH = _DATA_DIRECTORY / "group_nouns.txt"
ORGANIZATION_NOUNS = read_word_list(_DATA_DIRECTORY / "organization_nouns.txt")
PLACE_NOUNS = read_word_list(_DATA_DIRECTORY / "place_nouns.txt")
AFFILIATIONS = read_word_list(_DATA_DIRECTORY / "affiliations.txt")
AMBIGUOUS_TITLES = read_word_list(_DATA_DIRECTORY / "ambiguous_titles.txt")
COMPOUND_NAMES = read_word_list(_DATA_DIRECTORY / "compound_names.txt")


def _split_words(words: str) -> frozenset[str]:
    return frozenset(words.split())


PRONOUNS = {
    form: pronoun
    for pronoun, forms in {
        "he": "he him his himself",
        "she": "she her hers herself",
        "it": "it its itself",
        "they": "they them their theirs themselves",
        "who": "who whom whose which that",
        "i": "i me my mine myself",
        "we": "we us our ours ourselves",
        "you": "you your yours yourself yourselves",
    }.items()
    for form in forms.split()
}
"""Maps each form of a pronoun to its nominative."""
POSSESSIVE_PRONOUNS = _split_words("his her its their my our your")
DEFINITE_DETERMINERS = _split_words("the this that these those")
INDEFINITE_DETERMINERS = POSSESSIVE_PRONOUNS | _split_words(
    "a an another some many most several few one two three four five six other others any each every no both all "
    "such certain various"
)
INDEFINITE_PRONOUNS = _split_words(
    "nobody none nothing somebody someone something anybody anyone anything everybody everyone everything"
)
PREPOSITIONS = _split_words(
    "of for in on at by from with to into about against among around across over under between within without near "
    "after before since during through like including than as via per outside inside behind toward towards despite"
)
POSTMODIFIER_STARTS = PREPOSITIONS | _split_words("who whom whose which that when where while familiar close known")
CALENDAR_WORDS = _split_words(
    "monday tuesday wednesday thursday friday saturday sunday january february march april june july august september "
    "october november december feb aug sept oct nov dec"
)
FUNCTION_WORDS = frozenset(PRONOUNS).union(
    DEFINITE_DETERMINERS,
    INDEFINITE_DETERMINERS,
    INDEFINITE_PRONOUNS,
    PREPOSITIONS,
    CALENDAR_WORDS,
    _split_words(
        "and but or nor so yet if when while where why how what whether because although though unless until once "
        "there here then now still also even only just not never yes well however meanwhile instead thus indeed "
        "is are was were be been has have had does did can could would should might must let according neither either "
        "today yesterday tomorrow tonight earlier later last next again more much less said says asked "
        "afterwards perhaps maybe nevertheless nonetheless moreover furthermore therefore whereas whilst"
    ),
)
NAME_SUFFIXES = _split_words("jr sr ii iii iv")
TITLE_ABBREVIATIONS = "Mr Mrs Ms Dr Prof Sen Sens Rep Reps Gov Gen Lt Col Maj Capt Sgt Adm Rev St Jr Sr Del".split()
EXPANDED_TITLES = {"sen": "senator", "rep": "representative", "gov": "governor", "gen": "general", "prof": "professor"}
NOUN_GENDERS = dict.fromkeys(
    "mr sir lord king prince pope father brother husband son spokesman chairman congressman businessman man sheikh "
    "emperor councilman boy gentleman dad boyfriend uncle".split(),
    "he",
) | dict.fromkeys(
    "mrs ms miss madam dame lady queen princess mother sister wife daughter spokeswoman chairwoman congresswoman "
    "businesswoman woman councilwoman baroness actress girl widow mom mum girlfriend aunt waitress".split(),
    "she",
)
OFFICES = TITLES - HONORIFICS
# Nouns for a text, whose opinions are its author's.
DOCUMENT_NOUNS = _split_words(
    "statement letter report release announcement message email post tweet article complaint website opinion opinions "
    "speech remarks testimony"
)
# In a source, these stand for their possessor: "our main concern", "her latest essay".
POSSESSED_SOURCE_NOUNS = DOCUMENT_NOUNS | _split_words(
    "address advice analysis answer argument assessment belief comment comments concern concerns criticism essay fear "
    "hope impression objection position reaction reply reservation reservations response stance verdict view views"
)
# Nouns that say what kind of organization an adjacent name is.
NAMED_GROUP_NOUNS = _split_words(
    "agency airline app band bank brand broadcaster carrier chain channel charity club company contractor cooperative "
    "developer firm giant group insurer label magazine maker manufacturer network newspaper nonprofit operator "
    "organisation organization outlet paper party platform provider publication publisher regulator retailer site "
    "startup station studio supplier tank union utility watchdog website"
)
COUNTRY_NOUNS = ("country", "nation")
# The nouns that can describe something whose name contains the key.
NAME_HYPERNYMS = {
    word: tuple(hypernyms.split())
    for words, hypernyms in {
        "act bill amendment resolution measure proposition": "bill law legislation measure",
        "treaty convention protocol accord": "treaty agreement deal",
        "committee commission": "panel",
        "conference summit": "meeting",
        "pipeline": "project",
        "times post herald tribune gazette journal": "paper newspaper",
        "airlines airways": "airline carrier",
    }.items()
    for word in words.split()
}
# "Norvale Motors" is "Norvale" for short, but the "Varga Foundation" is not "Varga".
COMPANY_NOUNS = _split_words(
    "aerospace airlines airways bancorp electronics "
    "energy foods industries insurance laboratories labs motors petroleum pharmaceuticals solutions studios systems "
    "technologies telecom"
)
# "Ines Church" is a person, but "Queen Mary University" is not.
SURNAME_ORGANIZATION_NOUNS = _split_words("bank board church court force guard guild herald house post press staff")
RANK_MODIFIERS = _split_words("vice deputy assistant former")
IRREGULAR_PLURALS = _split_words(
    "people police men women children media others many some few most several those both all authorities"
)
# The most frequent WordNet sense of these nouns is not the one that holds opinions.
_EXTRA_PERSON_NOUNS = _split_words(
    "head source chair person general individual figure lead envoy ceo mp spokesperson counterpart commuter carer gamer"
)
EXTRA_GROUP_NOUNS = ORGANIZATION_NOUNS | _split_words("side state paper newspaper opposition watchdog body firm")


@cache
def load_person_nouns() -> frozenset[str]:
    return read_word_list(PERSON_NOUNS_PATH) | _EXTRA_PERSON_NOUNS | TITLES


@cache
def load_group_nouns() -> frozenset[str]:
    return (read_word_list(GROUP_NOUNS_PATH) - load_person_nouns()) | EXTRA_GROUP_NOUNS
