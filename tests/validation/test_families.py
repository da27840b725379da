"""Names against RNAMotifContrast's families. 4V9F is left out, as the cores come from that molecule."""

import re
from collections import Counter, defaultdict

import motifgraph as mg
from fitting.reference_data import read_table

NAMES = {
    "Kink-turn": "kink-turn",
    "Sarcin-ricin": "sarcin-ricin",
    "Tandem-shear": "tandem sheared",
    "Hook-turn": "hook-turn",
}
#: How many instances of each family must get its name.
NAMED = {
    "kink-turn": 22,
    "sarcin-ricin": 9,
    "tandem sheared": 12,
    "E-loop": 3,
    "GNRA": 111,
    "T-loop": 50,
    "C-loop": 3,
    "hook-turn": 0,
}


def name_of(row, assignments):
    """That of the loop which agrees best with the published ranges."""
    spans = re.findall(r"(-?\d+)\w?-(-?\d+)", row["ranges_author_numbering"])
    numbers = {(row["chain"], number) for start, stop in spans for number in range(int(start), int(stop) + 1)}

    def overlap(assignment):
        own = {(unit.chain, unit.number) for unit in assignment.loop.units}
        return len(own & numbers) / len(own | numbers)

    best = max(assignments, key=overlap, default=None)
    return best.name if best and overlap(best) > 0.2 else "(no loop)"


def test_families_are_named(reference):
    paths = {path.name[:4].upper(): path for path in (reference / "structures").iterdir()}
    rows = [
        row
        for row in read_table(reference / "atlas" / "families.tsv")
        if row["pdb"] in paths.keys() - {"4V9F"}
    ]
    by_entry = defaultdict(list)
    for assignment in mg.classify(sorted({paths[row["pdb"]] for row in rows})):
        by_entry[assignment.loop.units[0].entry].append(assignment)
    names = defaultdict(Counter)
    for row in rows:
        names[NAMES.get(row["family"], row["family"])][name_of(row, by_entry[row["pdb"]])] += 1
    for family, counts in names.items():
        print(f"{family}: {counts[family]} of {counts.total()}", dict(counts))
    assert {family: names[family][family] for family in NAMED if names[family][family] < NAMED[family]} == {}
    assert [
        (family, name) for family in names for name in names[family] if name in NAMED.keys() - {family}
    ] == []
