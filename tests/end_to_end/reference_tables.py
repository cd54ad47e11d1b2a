"""The manual's generated tables, between `<!-- generated: NAME -->` and `<!-- end -->`."""

import re

import yaml
from support import ROOT, qconv, subcommand

HELP_COLUMN = 30
PLACE = re.compile(r"(<!-- generated: (\w+) -->\n).*?(?=<!-- end -->)", re.S)


def table(head, rows):
    def line(cells):
        escaped = (re.sub(r"([|*<])", r"\\\1", " ".join(cell.split())) for cell in cells)
        return f"| {' | '.join(escaped)} |\n"

    return line(head) + "|---" * len(head) + "|\n" + "".join(map(line, rows))


def help_entries(command, section):
    """The names and the descriptions under a heading of --help."""
    body = qconv(*command, "--help").stdout.partition(f"\n{section}:\n")[2].partition("\n\n")[0]
    for entry in re.split(r"\n(?= {2,10}\S)", f"\n{body}")[1:]:
        # A name that is too long for its column has a line of its own, which ends in a space.
        end = entry.index("\n") if " \n" in entry else HELP_COLUMN
        yield re.sub(r" \.\.\.| Excludes: \S+", "", entry[:end]).strip(), entry[end:]


def commands(_):
    rows = [(f"`qconv {name}`", about) for name, about in help_entries([], "SUBCOMMANDS")]
    return table(["Command", "What it does"], rows)


def flags(_):
    names = [
        name for name, _ in help_entries([], "SUBCOMMANDS") if name not in ("simulate", "compile")
    ]
    takers = {}
    for command in [[], *([name] for name in names)]:
        entries = [*help_entries(command, "POSITIONALS"), *help_entries(command, "OPTIONS")]
        for usage, about in entries:
            if not re.match("-h,|--version", usage):
                takers.setdefault((usage, about), []).extend(command or ["convert"])
    rows = [(f"`{usage}`", ", ".join(names), about) for (usage, about), names in takers.items()]
    return table(["Flag", "Commands", "Meaning"], sorted(rows, key=lambda row: row[0].split()[0]))


def passes(folder):
    rows, seen, stage = [], set(), None
    for row in subcommand(folder, "passes")[0]["passes"]:
        name = f"`{row['name']}`" + " †" * row["integer_only"] + " ‡" * row["speedup"]
        rows.append(
            (
                row["stage"] * (row["stage"] != stage),
                name,
                "Again" if name in seen else row["about"],
            )
        )
        seen.add(name)
        stage = row["stage"]
    return table(["Stage", "Pass", "What it does"], rows)


def rules(folder):
    rows = [
        (f"[`{rule['name']}`](../patterns/{rule['name']}.yaml)", rule["class"], rule["why"])
        for rule in subcommand(folder, "passes")[0]["rules"]
    ]
    return table(["Rule", "Class", "Why"], rows)


def targets(folder):
    rows = [
        (
            f"`{row['name']}`" + ", the default" * row["default"],
            ", ".join(row["socs"]),
            row["about"],
        )
        for row in subcommand(folder, "targets")[0]["targets"]
    ]
    return table(["`--target`", "`--soc`", "What it is"], rows)


def facts(_):
    sections = []
    for kind, folder in (("target", "targets"), ("frontend", "targets/frontends")):
        for path in sorted((ROOT / folder).glob("*.yaml")):
            profile = yaml.safe_load(path.read_text())
            rows = [
                (f"`{fact['id']}`", fact["says"], *map(fact["evidence"].get, ("level", "source")))
                for fact in profile.get("facts", [])
            ]
            parts = [f"## `--{kind} {profile[kind]}`\n"]
            parts += [f"It extends `{profile['extends']}`.\n"] if "extends" in profile else []
            parts += [table(["Fact", "Says", "Level", "Source"], rows)] if rows else []
            sections.append("\n".join(parts))
    return "\n".join(sections)


TABLES = {make.__name__: make for make in (commands, flags, passes, rules, targets, facts)}


def with_current_tables(page, folder):
    return PLACE.sub(lambda found: f"{found[1]}\n{TABLES[found[2]](folder)}\n", page)
