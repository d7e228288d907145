"""Finding what went wrong, and at which line of the editor's text, in a traceback or a compiler's output."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.hosting.build import BuildError
from arena.lab.starters import Language, main_file
from arena.reasons import Code, Reason, typed_text
from arena.sdk.overhearing import TooSlowError
from arena.text import printable

_MOST_ERRORS = 20
_MESSAGE_CHARACTERS = 300
_DETAIL_CHARACTERS = 4000
# The first is for g++ and javac, and the second for rustc. FILE stands for the main file's name.
_COMPILER_ERRORS = (
    r"^FILE:(?P<line>\d{1,6})(?::\d+)?: (?:fatal )?error: (?P<message>.*)",
    r"^error(?:\[\w+\])?: (?P<message>.*)\n *--> FILE:(?P<line>\d{1,6})",
)
_BEGINNERS_MISTAKES = {
    r"^SyntaxError: invalid .*U\+(?:00A0|201[89CD]|(?:30|FF)[0-9A-F]{2})": Code.TYPE_IT_NARROW,
    r"^EOFError": Code.NO_KEYBOARD,
    r"^SystemExit": Code.DO_NOT_EXIT,
    r"^TypeError: \w+\.\w+\(\) takes (?:1 .* but 2|2 .* but 3) were given": Code.SELF_COMES_FIRST,
}


class MarkedLine(NamedTuple):
    line: int
    message: str


@dataclass(frozen=True)
class TrialFault:
    message: Reason
    line: int | None = None
    details: str = ""
    """The traceback, or the end of what the bot or its build has printed."""
    move: int | None = None
    """The index of the move at which it happened, if that was in a game."""
    other_lines: list[MarkedLine] = field(default_factory=list)
    """A compiler's further errors."""


def build_fault(language: Language, error: BuildError) -> TrialFault:
    name, details = re.escape(main_file(language)), error.log[:_DETAIL_CHARACTERS]
    found = (re.finditer(pattern.replace("FILE", name), error.log, re.MULTILINE) for pattern in _COMPILER_ERRORS)
    marked = [MarkedLine(int(one["line"]), one["message"][:_MESSAGE_CHARACTERS]) for each in found for one in each]
    if not marked:
        return TrialFault(error.reason, details=details)
    first, *others = marked[:_MOST_ERRORS]
    return TrialFault(typed_text(first.message), first.line, details, other_lines=others)


def running_fault(language: Language, why: Reason, output: str, move: int | None = None) -> TrialFault:
    """Explain a fault as the referee gives it. `output` is the end of what the bot had printed."""
    name, parts = main_file(language), [why, *why.parts()]
    reasons = [part for part in parts if isinstance(part, Reason)]
    raised = next((str(each.parameters["traceback"]) for each in reasons if each.code is Code.RAISED), None)
    has_exited = any(each.code is Code.EXITED and each.parameters["status"] for each in reasons)
    if raised is None and not has_exited:
        if why.code in (Code.NOT_A_MOVE, Code.ILLEGAL_MOVE):
            return illegal_move_fault(language, why, move)
        return TrialFault(why, details=output[-_DETAIL_CHARACTERS:], move=move)

    # The bot's folder has another name on each run.
    details = re.sub(rf"[^\s\"(]{{0,200}}/(?={re.escape(name)})", "", printable(raised or output)[-_DETAIL_CHARACTERS:])
    line, error = _python_error(details) if language == "python" else _other_error(name, details)
    if not error:
        return TrialFault(why, line, details, move)
    message = Reason(Code.TRIAL_TOO_SLOW) if TooSlowError.__name__ in error else typed_text(error[:_MESSAGE_CHARACTERS])
    hints = [Reason(code) for pattern, code in _BEGINNERS_MISTAKES.items() if re.search(pattern, error)]
    for advice in hints or _advice_in(reasons):
        message = Reason(Code.ADVISED, what=message, advice=advice)
    return TrialFault(message, line, details, move)


def illegal_move_fault(language: Language, why: Reason, move: int | None) -> TrialFault:
    advised = Reason(Code.ADVISED, what=why, advice=Reason(Code.RETURN_A_LEGAL_MOVE))
    return TrialFault(advised if language == "python" else why, move=move)


def _advice_in(reasons: list[Reason]) -> Iterator[Reason]:
    for reason in reasons:
        if isinstance(advice := reason.parameters.get("advice"), Reason):
            yield advice


def _python_error(text: str) -> tuple[int | None, str]:
    """The innermost call comes last, and the error is the first line after it that is not indented."""
    lines = re.findall(r'^ *File "bot\.py", line (\d{1,6})', text, re.MULTILINE)
    _, found, rest = text.rpartition('  File "')
    after_the_calls = [line for line in rest.splitlines()[1:] if line[:1].strip()] if found else []
    return int(lines[-1]) if lines else None, next(iter(after_the_calls), text.strip().rpartition("\n")[2])


def _other_error(name: str, text: str) -> tuple[int | None, str]:
    """Node, Rust and Java name the innermost call first."""
    place = re.search(rf"{re.escape(name)}:(\d{{1,6}})", text)
    error = re.search(r"panicked at .*:\n(.*)|^(.*(?:Error|Exception)\b.*)", text, re.MULTILINE)
    return int(place[1]) if place else None, (error[1] or error[2] or "") if error else ""
