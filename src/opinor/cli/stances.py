"""Count who supports and opposes whom, as a table or as a network."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from opinor.aggregation.aliases import build_merge_table
from opinor.aggregation.date_parsing import DateParser
from opinor.aggregation.stance_table import count_stances
from opinor.aggregation.summary_table import TABLE_SUFFIXES
from opinor.cli.aggregation_options import add_aggregation_arguments, check_output_path, load_aliases, read_documents
from opinor.errors import InputError
from opinor.formatting import format_count

_GRAPH_SUFFIXES = (".gexf", ".graphml")


def add_arguments(parser: ArgumentParser) -> None:
    add_aggregation_arguments(parser, output_help="a table (.csv .tsv .xlsx .parquet) or a network (.gexf .graphml)")
    parser.add_argument(
        "--by", action="append", default=[], metavar="COLUMN", help="group by a column, or by year, month or week"
    )
    parser.add_argument("--holder", action="append", default=[], metavar="NAME", help="keep only this holder")
    parser.add_argument("--target", action="append", default=[], metavar="NAME", help="keep only this target")
    parser.add_argument(
        "--merges", type=Path, metavar="FILE.csv", help="also list every merged wording, in the format of --aliases"
    )


def run(args: Namespace) -> int:
    documents = read_documents(args)
    check_output_path(args.output, (*TABLE_SUFFIXES, *_GRAPH_SUFFIXES), args)
    if args.merges:
        check_output_path(args.merges, (".csv", ".tsv"), args)
        if args.merges.resolve() == args.output.resolve():
            raise InputError(f"--output and --merges are both {args.output}. Use two paths.")
    stances = count_stances(
        documents,
        group_by=args.by,
        holders=args.holder,
        targets=args.target,
        min_confidence=args.min_confidence,
        aliases=load_aliases(args),
        date_parser=DateParser(column_name=args.date_column, order=args.date_order),
    )
    is_graph = args.output.suffix.lower() in _GRAPH_SUFFIXES
    if is_graph:
        from opinor.aggregation.stance_graph import write_stance_graph  # networkx is slow to import

        write_stance_graph(stances.table, args.output)
    else:
        stances.table.write_file(args.output)

    messages = list(stances.notes)
    merge_table = build_merge_table(stances.names)
    merged_wordings = format_count(len(merge_table.rows), "wording")
    if args.merges:
        merge_table.write_file(args.merges)
        messages.append(f"Wrote {merged_wordings} merged with another to {args.merges}.")
    elif merge_table.rows:
        messages.append(f"Merged {merged_wordings} with another. List them with --merges FILE.csv.")
    messages.append(f"Wrote {format_count(len(stances.table.rows), 'edge' if is_graph else 'row')} to {args.output}.")
    print(*messages, sep="\n", file=sys.stderr)
    return 0
