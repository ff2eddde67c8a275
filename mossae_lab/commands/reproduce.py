"""``mossae-lab reproduce``: the papers' claims on trial, and a report."""

import argparse
import platform
import runpy
import shlex
import sys
import time
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from mossae_lab.commands.cluster import workers
from mossae_lab.commands.run import free_name

if TYPE_CHECKING:
    from mossae_lab.experiments.claim import Claim, Finding

QUICK_IMAGES = 1000
LIBRARIES = ("mossae-lab", "numpy", "scipy", "scikit-learn", "scikit-image", "pandas", "joblib")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="*", metavar="DATA", help="names or paths (default: a quick, bundled run)")
    add("--only", nargs="+", metavar="NAME", help="some claims, or papers such as kelm")
    add(
        "--for",
        dest="routes",
        nargs="+",
        action="append",
        default=[],
        metavar=("NAME", "DATA"),
        help="other data for one paper or claim",
    )
    add("--claims", type=Path, metavar="FILE", help="test the claims in a Python file instead")
    add("--list", action="store_true", help="name the claims, and stop")
    add("--seeds", type=int, metavar="N", help="default: 5 to 30, by experiment")
    add("--budget", type=int, default=12, metavar="N", help="settings a method may try (12)")
    add("--images", type=int, metavar="N", help=f"of each set (all; {QUICK_IMAGES} if bundled)")
    add("--jobs", type=int, default=-1, metavar="N", help="default: all cores")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--out", type=Path, default="mossae-report", metavar="FOLDER", help="default: %(default)s")


def main(arguments: argparse.Namespace) -> int:
    from mossae_lab.data.loading import load_dataset
    from mossae_lab.experiments.claim_runs import assign_data, claims_named, run_claims
    from mossae_lab.plots.report import report

    for option, least in {"seeds": 2, "budget": 0, "images": 4}.items():
        if (value := getattr(arguments, option)) is not None and value < least:
            raise ValueError(f"--{option} is {value}, but must be at least {least}.")
    if arguments.jobs == 0:
        raise ValueError("--jobs is 0. Give a number of processes, or -1 for all cores.")
    every = _read_claims(arguments.claims)
    chosen = [claim for name in arguments.only or () for claim in claims_named(every, name)]
    claims = [claim for claim in every if claim in chosen or not chosen]
    if arguments.list:
        print(*(f"{claim.name:<22}{claim.statement}" for claim in claims), sep="\n")
        return 0

    # Whatever can be found wrong is found before the hours of work.
    data = assign_data(every, arguments.data, arguments.routes)
    for claim in claims:
        claim.check_budget(arguments.budget)
    sets = dict.fromkeys(source for claim in claims for source in data[claim])
    described = {source: repr(load_dataset(source)) for source in sets}
    arguments.out.mkdir(parents=True, exist_ok=True)

    findings, start = [], time.monotonic()
    with workers(arguments.scheduler):
        for found in run_claims(
            {claim: data[claim] for claim in claims},
            seeds=None if arguments.seeds is None else range(arguments.seeds),
            n_images=arguments.images,
            quick_images=QUICK_IMAGES,
            budget=arguments.budget,
            n_jobs=arguments.jobs,
        ):
            findings.append(found)
            count = f"{len(findings)}/{len(claims)}"
            print(f"{count:>5}  {found.claim.name:<22}{found.verdict}", flush=True)
            for failure in found.failures:
                print(f"       {failure}", file=sys.stderr)

    page = report(findings, _facts(arguments, findings) | described)
    print(f"{_write(arguments.out, findings, page)}, {time.monotonic() - start:.0f} s")
    return int(any(found.failures for found in findings))


def _read_claims(file: Path | None) -> "list[Claim]":
    """The papers' claims, or those that a file names at its top level."""
    from mossae_lab.experiments.claim import Claim

    if file is None:
        from mossae_lab.experiments.paper_claims import CLAIMS

        return list(CLAIMS.values())
    sys.path.insert(0, str(file.resolve().parent))  # as Python does for a script
    found = {c: name for name, c in runpy.run_path(str(file)).items() if isinstance(c, Claim)}
    if not found:
        raise ValueError(f"{file} has no claim. Give each a name: mine = ml.Claim(...).")
    for claim, name in found.items():
        claim.name = claim.name or name
    return list(found)


def _facts(arguments: argparse.Namespace, findings: "list[Finding]") -> dict[str, str]:
    import joblib

    most = max(found.results.seed.max() for found in findings)
    where = "a Dask cluster" if arguments.scheduler else f"{joblib.cpu_count()} cores"
    return {
        "Command": shlex.join(["mossae-lab", *sys.argv[1:]]),
        "Date": time.strftime("%Y-%m-%d %H:%M %Z"),
        "Seeds": f"From 0 up to at most {most}, as listed under each claim",
        "Budget": f"At most {arguments.budget} settings a method, judged on training rows",
        "Machine": f"{platform.platform()}, {where}; times are from one thread, one job at a time",
        "Versions": ", ".join(
            [f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in LIBRARIES)]
        ),
    }


def _write(folder: Path, findings: "list[Finding]", page: str) -> Path:
    """Write the four files. Earlier ones, which may have taken hours, are renamed."""
    import pandas as pd

    from mossae_lab.data.readers.tables import write_table
    from mossae_lab.data.writing import replacing
    from mossae_lab.experiments.summary import summary

    for name in ("results.csv", "verdicts.csv", "report.md", "report.html"):
        if (folder / name).exists():
            (folder / name).replace(free_name(folder / f"earlier-{name}"))
    for name, part in {"results.csv": "results", "verdicts.csv": "evidence"}.items():
        tables = [getattr(found, part).assign(claim=found.claim.name) for found in findings]
        rows = pd.concat(tables).drop(columns=["mistakes", "differences"], errors="ignore")
        rows = rows.set_index("claim").reset_index().astype(object)
        write_table(folder / name, list(rows), rows.where(rows.notna(), "").to_numpy())
    for name, text in {"report.md": summary(findings), "report.html": page}.items():
        with replacing(folder / name) as new:
            new.write_text(text, encoding="utf-8")
    return folder / "report.html"
