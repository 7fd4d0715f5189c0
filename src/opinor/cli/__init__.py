"""The command-line interface. Each command parses arguments, calls the library and prints. Only this package exits."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser

_COMMANDS = ("extract", "stances", "report", "serve", "train", "evaluate", "convert", "patterns", "reproduce")
_LICENSE_NOTICE = "The code is MIT. The models default and accurate are open; mpqa and classic are research-only."


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0 on success, 1 if some documents failed, and 2 if the run could not start or finish."""
    try:
        # Until this block is entered Ctrl-C prints a traceback, so this module has no slow top-level import.
        from opinor.cli.interrupts import handle_interrupts

        with handle_interrupts():
            return _run_command(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        print("opinor: interrupted", file=sys.stderr)
        return 2


def _run_command(arguments: Sequence[str]) -> int:
    from opinor.errors import OpinorError

    args = _build_parser(arguments).parse_args(arguments)
    try:
        exit_status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the consumer, such as `head`, closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (OpinorError, OSError) as error:
        print(f"opinor: {error}", file=sys.stderr)
        return 2
    return exit_status


def _build_parser(arguments: Sequence[str]) -> ArgumentParser:
    """If `arguments` start with a command, import only that command's module, to reduce start-up time."""
    from argparse import ArgumentParser
    from importlib.metadata import version

    parser = ArgumentParser(prog="opinor", description="Read English text and say who thinks what.")
    parser.add_argument("--version", action="version", version=f"opinor {version('opinor')}. {_LICENSE_NOTICE}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    command_names = arguments[:1] if arguments and arguments[0] in _COMMANDS else _COMMANDS
    for name in command_names:
        command = import_module(f"opinor.cli.{name}")
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser
