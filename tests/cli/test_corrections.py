"""The commands that correct marks."""

from arena.cli.main import app
from tests.support.stores import on_sqlite_only


@on_sqlite_only
def test_each_says_whose_marks_it_changes_and_a_dry_run_changes_none(term, monkeypatch, capsys):
    monkeypatch.setenv("ARENA_DATA", str(term.course.site.settings.data))
    now = term.course.time()
    for command, afterwards in [
        (f"organise extend 1 blue {now}", ["passed"]),
        ("organise withdraw-extension 1 blue", ["failed"]),
        (f"organise deadline 1 {now}", ["passed"]),
        ("organise strike 1", []),
        ("organise strike 1 --undo", ["passed"]),
        ("organise disqualify 1 blue/bot --reason copied", ["disqualified"]),
        ("organise requalify 1 blue/bot", ["passed"]),
        ("contest remove course cy", None),
        ("contest add course cy", ["passed"]),
        ("contest add course cy --team green --since 2020-01-01T00:00", ["nothing handed in"]),
    ]:
        before = term.marks()
        app([*command.split(), "--dry-run"], standalone_mode=False)
        assert ("\n  cy" in capsys.readouterr().out, term.marks()) == (True, before), command
        app(command.split(), standalone_mode=False)
        assert "\n  cy" in capsys.readouterr().err, command
        term.course.play()
        assert term.statuses().get("cy") == afterwards, command
