"""Asks a program's own parser how it takes true and false, since a parser may accept a word and still not mean that.

SWEEP_TRUTH has a line for each such parameter: its name, true or false, and the word that was passed, parted by tabs.
Where the parser needs another word, the program ends at once with a line that names it, and sweep starts it again.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import os
import sys

TYPE_CHECKING = False  # importing typing would slow each start
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    import click

_OMIT = "omit"
_SPELLINGS = [("false", "true"), ("False", "True"), ("0", "1"), ("no", "yes"), ("off", "on"), ("", "true")]


def _check(words: Sequence[str], word_for: Callable[[str, bool], str | None]) -> None:
    wrong = False
    for line in os.environ["SWEEP_TRUTH"].splitlines():
        name, truth, passed = line.split("\t")
        needed = word_for(name, truth == "true") if passed in words else None
        if needed not in (None, passed):
            print(f"sweep: the parser takes {name} = {truth} as {needed}", file=sys.stderr, flush=True)
            wrong = True
    if wrong:
        sys.exit(2)


def _own_words(parser: argparse.ArgumentParser, words: list[str]) -> list[str]:
    """Leave out those that a parser hands on, to a subcommand or to another program."""
    for action in parser._actions:
        if action.nargs == argparse.REMAINDER:
            return []
        if action.nargs == argparse.PARSER:
            return list(itertools.takewhile(lambda word: word not in (action.choices or ()), words))  # noqa: B023
    return words


def _word_for_argparse(parser: argparse.ArgumentParser, name: str, truth: bool) -> str | None:
    options = parser._option_string_actions
    own = options.get("--" + name)
    negations = [word for word in ("--no-" + name, "--no_" + name) if word in options and options[word].nargs == 0]
    if own:
        negations += [w for w, other in options.items() if other is not own and other.dest == own.dest and other.const is False]
    if negations and not truth:
        return negations[0]
    if not own:
        return _OMIT if negations else None
    if own.nargs != 0 and not (truth and own.nargs == "?" and own.const):
        return _word_with_value(own, name, truth)
    if not truth and own.const is True and parser.get_default(own.dest) is True:
        sys.exit(f"sweep: --{name} is on by default, and the program has no option that turns it off")
    return "--" + name if truth else _OMIT


def _word_with_value(option: argparse.Action, name: str, truth: bool) -> str | None:
    """Take the first spelling that the option's own type turns into that truth. If it keeps text, follow its default or its choices."""
    for pair in _SPELLINGS:
        parsed = None
        with contextlib.suppress(Exception):  # a program's own type may refuse a word in any way
            parsed = option.type(pair[truth]) if callable(option.type) else pair[truth]
        if not isinstance(parsed, str):
            means_it = parsed == truth
        elif option.choices:
            means_it = parsed in option.choices
        else:
            means_it = option.default in pair or pair is _SPELLINGS[-1]
        if means_it:
            return f"--{name}={pair[truth]}"
    return None


def _word_for_click(command: click.Command, name: str, truth: bool) -> str | None:
    for option in command.params:
        if "--" + name in option.opts and option.secondary_opts and not truth:
            return option.secondary_opts[0]
    return None


def _watch_argparse() -> None:
    parse = argparse.ArgumentParser.parse_known_args

    def parse_known_args(parser: argparse.ArgumentParser, args: Iterable[str] | None = None, namespace: object = None) -> object:
        args = sys.argv[1:] if args is None else list(args)
        _check(_own_words(parser, args), lambda name, truth: _word_for_argparse(parser, name, truth))
        return parse(parser, args, namespace)

    argparse.ArgumentParser.parse_known_args = parse_known_args  # type: ignore[method-assign, assignment]


def _watch_click() -> None:
    import click

    parse = click.Command.parse_args

    def parse_args(command: click.Command, ctx: click.Context, args: list[str]) -> list[str]:
        _check(args, lambda name, truth: _word_for_click(command, name, truth))
        return parse(command, ctx, args)

    click.Command.parse_args = parse_args  # type: ignore[method-assign, assignment]


_watch_argparse()
with contextlib.suppress(ImportError):
    _watch_click()
