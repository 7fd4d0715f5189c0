"""A one-document corpus in the layout of MPQA 2.0."""

TEXT = "Café owners hate the toll,\r\nMora said.\r\n"
ANNOTATIONS = """# a comment
1\t0,12\tstring\tGATE_agent\t nested-source="w, Mora, owners"
2\t28,32\tstring\tGATE_agent\t id="mora"
3\t12,16\tstring\tGATE_direct-subjective\t nested-source="w,mora,owners" attitude-link="a1, a2"
4\t33,37\tstring\tGATE_objective-speech-event\t nested-source="w,mora"
5\t0,0\tstring\tGATE_objective-speech-event\t nested-source="w" implicit="true"
6\t12,16\tstring\tGATE_attitude\t id="a1" attitude-type="sentiment-neg" target-link="t1"
7\t12,16\tstring\tGATE_attitude\t id="a2" attitude-type="sentiment-pos" inferred="no"
8\t17,25\tstring\tGATE_target\t id="t1"
"""


def write_mpqa_corpus(directory, annotations=ANNOTATIONS, text=TEXT):
    files = {
        "docs/day/one": text,
        "man_anns/day/one/gateman.mpqa.lre.2.0": annotations,
        "man_anns/day/one/gatesentences.mpqa.2.0": "1\t0,40\tstring\tGATE_sentence\t\n",
        "doclist.attitudeSubset": "day/one\n",
        "doclist.mpqaOriginalSubset": "day/one\n",
    }
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode())
    return directory
