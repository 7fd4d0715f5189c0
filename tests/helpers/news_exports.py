"""Two invented articles, in the layout of each news database's export."""

import io

BODIES = [
    ["Mayor Inés Varga praised the new toll.", "Location: the north quay, where fishermen oppose it."],
    ["Tomas Reis criticized the ferry company."],
]
COLUMNS = [
    {
        "headline": "Toll divides the harbour town",
        "outlet": "Askerby Gazette",
        "date": "2026-03-02",
        "byline": "Mara Voss",
        "section": "News",
    },
    {
        "headline": "Ferry to stop in May 2026",
        "outlet": "The Island Post",
        "date": "2026-04-11",
        "byline": None,
        "section": None,
    },
]

NEXIS_CLASSIC = f"""
Download Request: Selected Items: 1-2
Terms: (toll or ferry)

                               1 of 2 DOCUMENTS

                                Askerby Gazette

                              March 2, 2026 Monday
                                 Late Edition

Toll divides the
harbour town

BYLINE: By Mara Voss

SECTION: News

LENGTH: 16 words

{BODIES[0][0]}

{BODIES[0][1]}

LOAD-DATE: March 3, 2026

GRAPHIC: The mayor, who loves the quay

                         Copyright 2026 Askerby Press
                              All Rights Reserved

                               2 of 2 DOCUMENTS

                                The Island Post

                            April 11, 2026 Saturday

Ferry to stop in May 2026

LENGTH: 6 words

{BODIES[1][0]}

                          Copyright 2026 Island Media
"""

NEXIS_UNI = f"""Date and Time: Friday, May 1, 2026 9:31:00 AM
Job Number: 17
Documents (2)
1. Toll divides the harbour town
Client/Matter: -None-
2. Ferry to stop in May 2026
Client/Matter: -None-
Toll divides the harbour town
Askerby Gazette
March 2, 2026 Monday 9:20 AM GMT
Edition 1, National Edition
Copyright 2026 Askerby Press All Rights Reserved
Section: News
Length: 16 words
Byline: Mara Voss
Body
{BODIES[0][0]}
{BODIES[0][1]}
Classification
Language: ENGLISH
Load-Date: March 3, 2026
End of Document
Ferry to stop in May 2026
The Island Post
11 April 2026
Copyright 2026 Island Media All Rights Reserved
Length: 6 words
Body
{BODIES[1][0]}
Load-Date: April 12, 2026
End of Document
"""

FACTIVA = f"""News
Toll divides the harbour town
By Mara Voss
16 words
2 March 2026
09:20
Askerby Gazette
ASKGAZ
English
(c) 2026 Askerby Press
{BODIES[0][0]}
{BODIES[0][1]}
Document ASKGAZ0020260302em3200001
Ferry to stop in May 2026
6 words
11 April 2026
The Island Post
ISPOST
English
Copyright 2026 Island Media
{BODIES[1][0]}
Document ISPOST0020260411em4b00002
Search Summary
"""

_FACTIVA_FIELDS = [
    {
        "SE": ["News"],
        "HD": ["Toll divides the harbour town"],
        "BY": ["By Mara Voss"],
        "WC": ["16 mots"],
        "PD": ["2 mars 2026"],
        "SN": ["Askerby Gazette"],
        "CY": ["(c) Askerby Press"],
        "LP": BODIES[0][:1],
        "TD": BODIES[0][1:],
        "NS": ["gcat : General News"],
        "AN": ["Document ASKGAZ0020260302em3200001"],
    },
    {
        "HD": ["Ferry to stop in May 2026"],
        "WC": ["6 mots"],
        "PD": ["11 avril 2026"],
        "SN": ["The Island Post"],
        "LP": BODIES[1],
        "AN": ["Document ISPOST0020260411em4b00002"],
    },
]
FACTIVA_CODED_HTML = "<html><body><h1>Factiva</h1>{}<p>&copy; 2026 Factiva, Inc.</p></body></html>".format(
    "".join(
        '<div class="article"><table>{}</table></div>'.format(
            "".join(
                f"<tr><td><b>{code}</b>&nbsp;</td><td><p>{'</p><p>'.join(values)}</p></td></tr>"
                for code, values in fields.items()
            )
        )
        for fields in _FACTIVA_FIELDS
    )
)

FACTIVA_XML = f"""<?xml version="1.0" encoding="utf-8"?>
<PPSResponse><ppsArticleResponse xmlns="http://global.factiva.com/pps/2.0"><ppsarticleResultSet count="2">
<ppsarticle><article>
  <byline>By Mara Voss</byline><sectionName>News</sectionName><copyright>(c) Askerby Press</copyright>
  <headline><paragraph><hlt>Toll</hlt> divides the harbour town</paragraph></headline>
  <leadParagraph><paragraph>{BODIES[0][0]}</paragraph></leadParagraph>
  <publicationDate><dateTime>2026-03-02T09:20:00Z</dateTime></publicationDate>
  <sourceName>Askerby Gazette</sourceName>
  <tailParagraphs><paragraph>{BODIES[0][1]}</paragraph></tailParagraphs>
</article></ppsarticle>
<ppsarticle><article>
  <headline><paragraph>Ferry to stop in May 2026</paragraph></headline>
  <leadParagraph><paragraph>{BODIES[1][0]}</paragraph></leadParagraph>
  <publicationDate><date>2026-04-11</date></publicationDate><sourceName>The Island Post</sourceName>
</article></ppsarticle>
</ppsarticleResultSet></ppsArticleResponse></PPSResponse>"""

PROQUEST = f"""{"_" * 60}

Document 1 of 2

Toll divides the harbour town

Author: Voss, Mara

Abstract: None available.

Full text: {BODIES[0][0]}
{BODIES[0][1]}
CAPTION: The mayor, who loves the quay

Subject: Tolls; Harbours

Title: Toll divides the harbour town

Publication title: Askerby Gazette; Askerby

Publication date: Mar 2, 2026

Section: News

ProQuest document ID: 101

{"_" * 60}

Document 2 of 2

Ferry to stop in May 2026

Full text: {BODIES[1][0]}

CREDIT: News services

Title: Ferry to stop in May 2026

Publication title: The Island Post

Publication date: Apr 11, 2026

ProQuest document ID: 102

{"_" * 60}

Database copyright © 2026 ProQuest LLC. All rights reserved.
"""


def build_docx(text):
    import docx

    document, buffer = docx.Document(), io.BytesIO()
    for line in text.splitlines():
        document.add_paragraph(line.replace(": ", ":\xa0", 1))
    document.save(buffer)
    return buffer.getvalue()


def build_html(text):
    paragraphs = (paragraph.strip().replace("\n", "<BR>") for paragraph in text.split("\n\n"))
    return "<HTML><BODY>" + "".join(f"<DIV><P><SPAN>{paragraph}</SPAN></P></DIV>" for paragraph in paragraphs)


def build_rtf(text):
    return "{\\rtf1\\ansi\\ansicpg1252 " + text.replace("é", "\\'e9").replace("\n", "\\par\n") + "}"
