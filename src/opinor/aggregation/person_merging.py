"""Propose merges between the forms of one person's name, using the whole collection as evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from opinor.aggregation.name_normalization import MAX_ACRONYM_LENGTH, Merge, NameForm, find_dominant, is_supported
from opinor.aggregation.person_names import (
    PersonName,
    get_given_name_gender,
    get_offices,
    get_title_gender,
    has_spouse_title,
    is_given_name,
    is_place_or_group,
    parse_person_name,
)

# A first name alone is weak evidence, so it is merged only with a person who is prominent in the collection.
_MIN_DOCUMENTS_FOR_FIRST_NAME = 10

_ParsedForm = tuple[NameForm, PersonName]


@dataclass(slots=True, eq=False)
class _Person:
    """The forms of one full name."""

    name: PersonName
    form: NameForm
    document_indices: set[int]
    titles: set[str]

    @property
    def gender(self) -> str:
        return get_title_gender(self.titles) or get_given_name_gender(self.name)


def propose_person_merges(forms: Iterable[NameForm], collection_size: int) -> tuple[list[Merge], set[str]]:
    """Return the merges, and the surnames that occur in the collection."""
    full_names: list[_ParsedForm] = []
    titled_surnames: dict[str, list[_ParsedForm]] = defaultdict(list)
    single_words: dict[str, NameForm] = {}
    other_name_counts = Counter[str]()  # by first word: "Ford Motor Company" competes with "Gerald Ford" for "Ford"
    for form in forms:
        wording = form.wording
        if name := parse_person_name(wording):
            (full_names if name.given_names else titled_surnames[name.surname]).append((form, name))
        elif wording[0].isupper() and not wording.lower().startswith("the "):
            if " " not in form.key:
                single_words[form.key] = form
            elif wording.istitle():
                other_name_counts[form.key.partition(" ")[0]] += len(form.document_indices)

    merges: list[Merge] = []
    people = _merge_middle_names(_merge_titles(full_names, merges), merges)
    people_by_surname: dict[str, list[_Person]] = defaultdict(list)
    people_by_first_name: dict[str, list[_Person]] = defaultdict(list)
    for person in people:
        people_by_surname[person.name.surname].append(person)
        people_by_first_name[person.name.given_names[0]].append(person)

    for surname, parsed_forms in titled_surnames.items():
        if candidates := people_by_surname.get(surname):
            merges += _match_titled_surnames(parsed_forms, candidates, collection_size)
        else:
            merges += _merge_titled_surnames(parsed_forms, single_words.get(surname))
    for word, form in single_words.items():
        match = _select_person([*people_by_surname.get(word, ()), *people_by_first_name.get(word, ())])
        if match and len(match.document_indices) > other_name_counts[word]:
            merges += _match_single_word(form, match, collection_size)
    surnames = {surname for surname in (*people_by_surname, *titled_surnames) if not is_place_or_group(surname)}
    return merges, surnames


def _merge_titles(full_names: list[_ParsedForm], merges: list[Merge]) -> list[_Person]:
    """Group "Mayor Ines Varga" with "Ines Varga", but not "Mrs John Smith" with "John Smith". Appends to `merges`."""
    male_names = {name._replace(titles=()) for _, name in full_names if get_title_gender(name.titles) == "he"}
    forms_by_name: dict[PersonName, list[_ParsedForm]] = defaultdict(list)
    for form, name in full_names:
        untitled_name = name._replace(titles=())
        is_spouse = has_spouse_title(name) and get_given_name_gender(name) == "he"
        if is_spouse or (get_title_gender(name.titles) == "she" and untitled_name in male_names):
            untitled_name = untitled_name._replace(suffix=f"{name.suffix} (she)")
        forms_by_name[untitled_name].append((form, name))
    people = []
    for untitled_name, parsed_forms in forms_by_name.items():
        forms = [form for form, _ in parsed_forms]
        shortest_form = min(forms, key=lambda form: (len(form.key), form.key))
        merges += (Merge(form, shortest_form, "title") for form in forms if form is not shortest_form)
        titles = {title for form, name in parsed_forms for title in (*name.titles, *form.titles)}
        document_indices = {index for form in forms for index in form.document_indices}
        people.append(_Person(untitled_name, shortest_form, document_indices, titles))
    return people


def _merge_middle_names(people: list[_Person], merges: list[Merge]) -> list[_Person]:
    """Merge each name with the dominant one among its longer forms. Returns the people that remain."""
    namesakes: dict[tuple[str, str, str], list[_Person]] = defaultdict(list)
    for person in people:
        namesakes[person.name.given_names[0], person.name.surname, person.name.suffix].append(person)
    remaining_people = []
    for candidates in namesakes.values():
        distinct_people: list[_Person] = []
        for person in sorted(candidates, key=lambda person: -len(" ".join(person.name.given_names))):
            longer_forms = [other for other in distinct_people if _is_abbreviation_of(person.name, other.name)]
            if match := _select_person(longer_forms):
                merges.append(Merge(match.form, person.form, "middle name"))
                match.form = person.form
                match.document_indices |= person.document_indices
                match.titles |= person.titles
            else:
                distinct_people.append(person)
        remaining_people += distinct_people
    return remaining_people


def _is_abbreviation_of(short_name: PersonName, long_name: PersonName) -> bool:
    """Middle names must be absent or match one by one, so "George W." does not abbreviate "George H. W."."""
    short_middle, long_middle = short_name.given_names[1:], long_name.given_names[1:]
    if len(short_middle) != len(long_middle):
        return not short_middle
    return all(short in (long, long[0]) for short, long in zip(short_middle, long_middle, strict=True))


def _select_person(candidates: list[_Person]) -> _Person | None:
    return find_dominant({person: len(person.document_indices) for person in candidates})


def _match_single_word(form: NameForm, person: _Person, collection_size: int) -> Iterator[Merge]:
    """Merge "Obama" with Barack Obama, but not "Israel" with Steve Israel or "UN" with Kim Jong Un."""
    wording = form.wording
    is_acronym = wording.isupper() and len(form.key) < MAX_ACRONYM_LENGTH
    is_brand = wording.endswith("'s") or person.form.wording.endswith("'s")
    if is_acronym or is_brand or is_place_or_group(form.key):
        return
    is_surname = form.key == person.name.surname
    if is_surname and not is_given_name(form.key):
        is_match = is_supported(form.document_indices, person.document_indices, collection_size)
    else:
        is_match = len(person.document_indices) >= max(_MIN_DOCUMENTS_FOR_FIRST_NAME, len(form.document_indices))
    if is_match:
        yield Merge(form, person.form, "surname" if is_surname else "first name")


def _match_titled_surnames(
    parsed_forms: list[_ParsedForm], candidates: list[_Person], collection_size: int
) -> Iterator[Merge]:
    """Resolve "Mrs Clinton" and "Senator Clinton" among the people whom the title does not rule out."""
    has_both_genders = {"he", "she"} <= {get_title_gender(name.titles) for _, name in parsed_forms}
    for form, name in parsed_forms:
        matches = [person for person in candidates if name.suffix in ("", person.name.suffix)]
        if gender := get_title_gender(name.titles):
            # "Mrs Osei" may be the wife of a Kwame Osei whose gender is unknown.
            allowed_genders = (gender,) if has_both_genders or has_spouse_title(name) else (gender, "")
            matches = [person for person in matches if person.gender in allowed_genders]
        if offices := get_offices(name.titles):
            office_holders = [person for person in matches if offices & person.titles]
            matches = office_holders or [person for person in matches if not get_offices(person.titles)]
        match = _select_person(matches)
        if match and is_supported(form.document_indices, match.document_indices, collection_size):
            yield Merge(form, match.form, "surname")


def _merge_titled_surnames(parsed_forms: list[_ParsedForm], untitled_form: NameForm | None) -> Iterator[Merge]:
    """With no full name in the collection, "Obama" is "President Obama" unless the titles suggest two people."""
    names = [name for _, name in parsed_forms]
    genders = {get_title_gender(name.titles) for name in names} - {""}
    offices = {frozenset(get_offices(name.titles)) for name in names} - {frozenset()}
    if len(genders) > 1 or len(offices) > 1 or any(name.suffix for name in names):
        return
    if untitled_form is None or is_place_or_group(untitled_form.key):
        untitled_form = parsed_forms[0][0]
    yield from (Merge(form, untitled_form, "title") for form, _ in parsed_forms if form is not untitled_form)
