"""The Atlas's published loops and groups, set against ours."""

from collections import defaultdict

from fitting.reference_data import benchmark_graph, benchmark_records, read_table, reference_folder
from motifgraph.graph.loops import Loop
from motifgraph.graph.units import UnitId


def benchmark_loops():
    """The 1,659 internal loops of the 2012 run, and the group of each."""
    records = benchmark_records()
    loops = []
    for record in records:
        cut, size = record["chain_breaks"][0], len(record["nts"])
        loops.append(Loop(record["loop_id"], benchmark_graph(record), (range(cut), range(cut, size))))
    return loops, [record["group"] for record in records]


def locate_published(kind, loops, entries):
    """Each row of release 4.5 in these entries, with the smallest of our loops that holds it, or None."""
    by_entry = defaultdict(list)
    for loop in sorted(loops, key=len):
        if loop.type == kind:
            by_entry[loop.units[0].entry].append((loop, {unit.position for unit in loop.units}))
    for row in read_table(reference_folder() / "atlas" / f"atlas_{kind}_4.5.tsv"):
        units = [UnitId.parse(text) for text in row["unit_ids"].split(",")]
        if units[0].entry in entries:
            places = {unit.position for unit in units}
            yield row, next((loop for loop, own in by_entry[units[0].entry] if places <= own), None)
