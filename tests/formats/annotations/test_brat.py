from collections import Counter

import pytest

from opinor import InputError
from opinor.formats.annotations import read_annotations

TEXT = "Née 😀.\nInes Varga praised the toll\nand the bridge."
SPANS = "T1\tSource 7 17\tInes Varga\nT2\tOpinion 18 25\tpraised\nT3\tTarget 26 34\tthe toll\n"
RELATIONS = SPANS + "R1\tHas_source Arg1:T2 Arg2:T1\nR2\tTarget-of Arg1:T3 Arg2:T2\nA1\tPolarity T2 Positive\n"
PRAISE = ("opinion", "praised", "Ines Varga", ["the toll"], "positive")


@pytest.fixture
def read_standoff(tmp_path):
    def write_and_read(annotations, text=TEXT, **options):
        (tmp_path / "a.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        (tmp_path / "a.ann").write_bytes(annotations.encode())
        issues = []
        (document,) = read_annotations(tmp_path, report=issues.extend, **options)
        assert document.id == "a.txt"
        return [
            (
                opinion.kind,
                opinion.expression.text,
                opinion.source and opinion.source.text,
                opinion.targets and [target.text for target in opinion.targets],
                opinion.polarity,
            )
            for opinion in document.opinions
        ], issues

    return write_and_read


@pytest.mark.parametrize(
    "annotations",
    [
        RELATIONS,
        SPANS + "E1\tOpinion:T2 Source:T1 Target:T3\nA1\tPolarity E1 positive\n",
        SPANS + "E1\tOpinion:T2 Arg1:T1 Arg2:T3\nM1\tPositive E1\n",
        SPANS + "E1\tOpinion:T2\nR1\tLink Arg1:E1 Arg2:T1\nR2\tLink Arg1:E1 Arg2:T3\nA1\tSentiment T2 POSITIVE\n",
        SPANS.replace("Opinion", "Cue")
        + "T4\tAttribution 18 25\tpraised\nE1\tAttribution:T4 Content2:T3 Cue:T2 Source:T1\nA1\tPositive E1",
        "\ufeff" + RELATIONS.replace("\n", "\r\n\r\n"),
        RELATIONS.replace("\t", "  ").replace("Opinion", "OPINION"),
        RELATIONS.replace("18 25\tpraised", "17 26\t praised "),
    ],
)
def test_relations_and_events_give_the_same_opinion(read_standoff, annotations):
    assert read_standoff(annotations) == ([PRAISE], [])


@pytest.mark.parametrize(
    ("text", "shift"),
    [(TEXT, 1), (TEXT.replace("😀", "x").replace("\n", "\r\n"), 0), (TEXT.replace("😀", "x"), 1), ("\ufeff" + TEXT, 0)],
)
def test_other_offset_conventions_are_detected_from_quoted_text(read_standoff, text, shift):
    annotations = RELATIONS
    for start, end in (7, 17), (18, 25), (26, 34):
        annotations = annotations.replace(f"{start} {end}\t", f"{start + shift} {end + shift}\t")
    assert read_standoff(annotations, text) == ([PRAISE], [])


def test_accents_may_be_composed_in_one_file_and_not_in_the_other(read_standoff):
    annotations = RELATIONS.replace("Ines", "Inés")
    opinions, issues = read_standoff(annotations, TEXT.replace("Ines", "Inés").replace("é", "e\u0301"))
    assert (opinions, issues) == ([("opinion", "praised", "Ine\u0301s Varga", ["the toll"], "positive")], [])


def test_unmapped_labels_are_named_in_the_error_and_can_be_mapped(read_standoff):
    annotations = "T1\tWho 7 17\tInes Varga\nT2\tSays 18 25\tpraised\nT3\tNote 0 3\tNée\nR1\tBy Arg1:T2 Arg2:T1\n"
    with pytest.raises(InputError, match=r"'Who', 'Says'.*--labels"):
        read_standoff(annotations)
    labels = {"says": "Statement", "BY": "source", "Note": "ignore"}
    assert read_standoff(annotations, labels=labels) == ([("statement", "praised", "Ines Varga", None, None)], [])
    with pytest.raises(InputError, match="'Who' is mapped to 'person'"):
        read_standoff(annotations, labels={"Who": "person"})


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("26 34;35 49\tthe toll and the bridge", ["the toll\nand the bridge"]),
        ("26 49\tthe toll\nand the bridge", ["the toll\nand the bridge"]),
        ("26 34;39 49\tthe toll the bridge", ["the toll", "the bridge"]),
    ],
)
def test_fragments_of_a_target_are_all_kept(read_standoff, target, expected):
    (opinion,), issues = read_standoff(RELATIONS.replace("26 34\tthe toll", target))
    assert (opinion[3], issues) == (expected, [])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("T4\tOpinion 39 49\tthe tunnel", "do not fit"),
        ("T4\tOpinion 39 490\tthe bridge", "do not fit"),
        ("T4\tSource 39 49\tthe bridge", "linked to no expression"),
        ("T4\tPlace 39 49\tthe bridge", "'Place'"),
        ("T1\tOpinion 39 49\tthe bridge", "duplicate id"),
        ("R3\tTarget Arg1:T2 Arg2:T9", "missing"),
        ("R3\tCoreference Arg1:T1 Arg2:T3", "'Coreference'"),
        ("E1\tOpinion:T9", "missing"),
        ("A2\tIntensity T2 Neutral", "'Intensity'"),
        ("A2\tPolarity T2 Good", "'Good'"),
        ("#1\tAnnotatorNotes T2\tcheck", "notes"),
        ("to do", "not brat annotations"),
    ],
)
def test_dropped_annotations_are_reported_with_their_location(read_standoff, line, reason):
    opinions, (issue,) = read_standoff(f"{RELATIONS}{line}\n")
    assert opinions == [PRAISE]
    assert reason in issue.reason
    assert issue.where.endswith("a.ann:2" if line.startswith("A") else "a.ann:7")


def test_a_split_expression_keeps_its_first_fragment(read_standoff):
    opinions, (issue,) = read_standoff(RELATIONS.replace("18 25\tpraised", "18 25;35 38\tpraised and"))
    assert opinions == [PRAISE]
    assert "'and'" in issue.invalid_value


def test_files_are_paired_and_unpaired_files_are_reported(tmp_path):
    files = {
        "text/a.txt": TEXT,
        "notes/a_ann.ann": RELATIONS,
        "notes/a_bob.ann": SPANS,
        "b.txt": "Nothing here.",
        "b.ann": "",
        "._b.ann": "\0",
        "changed.txt": f"A new headline\n{TEXT}",
        "changed.ann": RELATIONS,
        "lone.ann": RELATIONS,
        "README.txt": "About",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode())
    issues = []
    documents = read_annotations(tmp_path, report=issues.extend)
    assert {document.id: len(document.opinions) for document in documents} == {"b.txt": 0, "text/a.txt": 1}
    file_failures = {
        issue.where.removeprefix(f"{tmp_path}/"): issue.is_failure for issue in issues if ":" not in issue.where[-3:]
    }
    assert file_failures == {"notes/a_bob.ann": False, "changed.ann": True, "lone.ann": True, "README.txt": False}
    with pytest.raises(InputError, match=r"both the \.txt and \.ann"):
        read_annotations(tmp_path / "notes")
    with pytest.warns(UserWarning, match="Not kept"):
        read_annotations(tmp_path)


def test_polnear_is_read_in_its_distributed_layout(data):
    directory, issues = data / "polnear" / "dev", []
    documents = read_annotations(directory, labels={"Discuss": "ignore", "Discard": "ignore"}, report=issues.extend)
    assert len(documents) == 84
    assert sum(len(document.opinions) for document in documents) == 2192
    assert Counter(issue.reason for issue in issues if not issue.is_kept).most_common(1) == [
        ("further annotations of one text", 10)
    ]
    assert Counter(issue.is_kept for issue in issues) == {False: 11, True: 11}


@pytest.mark.parametrize("relation", ["Target_of Arg1:T2 Arg2:T1", "Has_target Arg1:T1 Arg2:T2"])
def test_label_gives_the_direction_between_two_expressions(read_standoff, relation):
    annotations = f"T1\tOpinion 4 10\tdoubts\nT2\tOpinion 20 25\tlikes\nR1\t{relation}\n"
    opinions, _ = read_standoff(annotations, "Ana doubts that Tom likes the toll.")
    assert [(expression, targets) for _, expression, _, targets, _ in opinions] == [
        ("doubts", ["likes"]),
        ("likes", ()),
    ]
