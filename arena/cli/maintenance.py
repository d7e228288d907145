"""`arena doctor`."""

import json
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from arena.cli import options as o


def doctor(
    service: Annotated[
        Literal["worker", "scheduler", "gateway"] | None,
        typer.Option(help="Check only that this service is running on this machine, as a health check."),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Check the database, broker, sandbox and toolchains, and say how to mend each.

    Exits 1 if a check fails.
    """
    from arena.service.admin.doctor import examine, examine_service

    findings = []
    for finding in [examine_service(service)] if service else examine():
        findings.append(finding)
        if not as_json:
            print(f"{finding.state:<8} {finding.check:<10} {finding.detail}", flush=True)
            if finding.fix:
                print(f"{'':<19} {finding.fix}")
    if as_json:
        print(json.dumps({"findings": list(map(asdict, findings))}))
    raise typer.Exit(1 if any(finding.state == "failed" for finding in findings) else 0)
