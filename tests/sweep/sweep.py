"""Tries seeded networks on the HTP simulator, and prints where it and the profile disagree."""

import argparse
import json
import multiprocessing
import sys
from collections import Counter
from dataclasses import asdict
from functools import partial
from pathlib import Path

from facts import check_facts
from families import FAMILIES, OPS
from reducer import reduce
from trial import WITH_PROOF, WITHOUT_PROOF, Chip, Trial, try_network

MOST_FALSE_ALL_CLEARS = 0.01


def try_seed(make_network, chip, flags, seed):
    network = make_network(seed)
    if network is None:
        return {"seed": seed, "trial": None}
    trial = try_network(network, chip, *flags)
    if flags == WITHOUT_PROOF and (trial.outcome != "right" or trial.objections):

        def still_fails(smaller):
            other = try_network(smaller, chip, *flags)
            return (other.outcome, other.objections) == (trial.outcome, trial.objections)

        network = reduce(network, still_fails)
    return {"seed": seed, "trial": asdict(trial), "network": network.describe(network.simulate())}


def rows_of(request):
    """One for each seed: those of the log first, so that a sweep resumes where it was stopped."""
    seeds = set(range(request.first, request.first + request.count))
    if request.log and request.log.exists():
        for row in map(json.loads, request.log.read_text().splitlines()):
            if row["seed"] in seeds:
                seeds.remove(row["seed"])
                yield row
    make_network = partial(FAMILIES[request.family], **({"ops": request.ops} if request.ops else {}))
    with multiprocessing.get_context("fork").Pool(request.jobs) as pool:
        flags = WITH_PROOF if request.proof else WITHOUT_PROOF
        for row in pool.imap_unordered(partial(try_seed, make_network, Chip.named(request.soc), flags), sorted(seeds)):
            if request.log:
                with request.log.open("a") as log:
                    print(json.dumps(row), file=log)
            yield row


def verdict_of(trial):
    if trial.is_false_all_clear:
        return "false all-clear"
    if trial.outcome == "right":
        return "right, with a needless objection" if trial.objections else "right"
    return "refused"


def main():
    parser = argparse.ArgumentParser(prog="./dev sweep", description=__doc__)
    parser.add_argument("family", choices=[*FAMILIES, "facts"], help="`facts` tries the smallest case of each fact")
    parser.add_argument("--only", nargs="+", metavar="FACT")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--ops", nargs="+", choices=OPS, metavar="OP", help="draw from these alone")
    parser.add_argument("--proof", action="store_true", help="judge the proof, and not the profile alone")
    parser.add_argument("--soc", default="SM8550")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--log", type=Path, help="keeps each result; give it again to resume")
    request = parser.parse_args()

    if request.family == "facts":
        return not check_facts(Chip.named(request.soc), request.only, request.jobs, request.proof)
    counts = Counter()
    for row in filter(lambda row: row["trial"], rows_of(request)):
        trial = Trial(**row["trial"])
        counts[verdict_of(trial)] += 1
        if verdict_of(trial) != "right":
            print(f"{verdict_of(trial)}, seed {row['seed']}, {trial.outcome}: {trial.detail}\n  {row['network']}")
    print(f"{counts.total()} networks:", "; ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    most = 0 if request.proof else MOST_FALSE_ALL_CLEARS * (counts["right"] + counts["false all-clear"])
    return counts["false all-clear"] > most


if __name__ == "__main__":
    sys.exit(main())
