"""How the benchmarks print."""


def verdict(holds):
    return "yes" if holds else "NO"


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def exit_status(rows):
    return int(any(row[-1] == verdict(False) for row in rows))
