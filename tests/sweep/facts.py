"""Tries the smallest case of each observed fact, with the fact and without it."""

import json
import multiprocessing
import re
import tempfile
from functools import partial
from pathlib import Path

from fact_cases import CASES, WITHOUT_CASE, Case
from simulator import ROOT
from trial import WITH_PROOF, WITHOUT_PROOF, try_network

TARGET = "htp-v73"
INEXACT_DB = 6  # a form that is right by the floors is still at fault if its remedy gains this much


def observed_facts():
    facts = (ROOT / "targets" / f"{TARGET}.yaml").read_text().split("\nremedies:")[0].split("\n  - id: ")[1:]
    return [re.match(r"\S+", fact)[0] for fact in facts if "level: observed" in fact]


def try_without(facts, network, chip, flags):
    """A fact with no fields replaces each of them."""
    blanks = [{"id": fact, "says": "Nothing.", "evidence": {"level": "assumed", "source": "a trial"}} for fact in facts]
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile.yaml"
        profile.write_text(json.dumps({"version": 1, "target": "trial", "extends": TARGET, "facts": blanks}))
        return try_network(network, chip, "--target", str(profile), *flags)


def case_of(fact):
    """The network, and the facts that would keep it from the simulator."""
    bits, build, *overlapping = CASES[fact]
    case = Case(bits)
    build(case)
    return case.finish(), [fact, *overlapping, *(other for other in observed_facts() if other.startswith("tested-"))]


def complaint_of_proof(chip, fact):
    """Empty if the proof does the fact's work: it mends the case, or objects."""
    network, facts = case_of(fact)
    trial = try_without(facts, network, chip, WITH_PROOF)
    if trial.is_false_all_clear:
        return f"{fact}: the proof passes its case, which is {trial.outcome}: {trial.detail}"
    if any(code.startswith("exit-") for code in trial.objections):
        return f"{fact}: the proof breaks on its case: {trial.detail}"
    print(f"{fact}: {'objects: ' + ', '.join(trial.objections) if trial.objections else 'right'}; {trial.detail}")
    return ""


def complaint(chip, fact):
    """Empty if the simulator bears the fact out."""
    if fact not in CASES:
        return f"{fact}: it has no case in fact_cases.py"
    network, facts = case_of(fact)
    given, converted = try_without(facts, network, chip, WITHOUT_PROOF), try_network(network, chip, *WITHOUT_PROOF)
    if converted.is_false_all_clear:
        return f"{fact}: its remedy does not work: {converted.outcome}, {converted.detail}"
    if given.outcome == "unwritten":
        return f"{fact}: its case does not reach the simulator: {given.detail}"
    if given.outcome == "right" and given.sqnr_db > converted.sqnr_db - INEXACT_DB:
        return f"{fact}: its case is right without it, at {given.detail} for {converted.detail}; it may go"
    return ""


def check_facts(chip, only, jobs, of_proof):
    facts = only or [fact for fact in observed_facts() if fact not in WITHOUT_CASE and not fact.startswith("tested-")]
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        complaints = list(filter(None, pool.imap(partial(complaint_of_proof if of_proof else complaint, chip), facts)))
    print(*complaints, f"{len(facts) - len(complaints)} of {len(facts)} facts hold", sep="\n")
    return not complaints
