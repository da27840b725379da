"""Structure files as users bring them, each with its right result."""

import numpy as np

from fitting.reference_data import read_table
from motifgraph.errors import InputError
from motifgraph.structure.reading.file_models import read_models
from tests.structure.structure_files import noted, summary


def holds(row, path, clean):
    try:
        models = list(read_models(path, "test", "all"))
    except InputError:
        return "error" in row["expected"]
    graph, (sequence, linked, found) = models[0].graph, clean
    if row["nucleotides"] and len(graph) != int(row["nucleotides"]):
        return False
    match row["expected"].split()[0]:
        case "reference" | "same":
            return [summary(model) for model in models] == [clean]
        case "two":
            return [summary(model) for model in models] == [clean, clean]
        case "twice":
            second = {(i + len(sequence), name, j + len(sequence)) for i, name, j in found}
            return summary(models[0]) == (sequence * 2, linked * 2, found | second)
        case "conformer":
            return [(unit.number, unit.alt) for unit in graph.units if unit.alt] == [(10, "B")]
        case "reads":
            return np.isfinite(graph.coordinates.centres).all() and len(summary(models[0])[2]) > len(graph)
        case "no":
            left_out = {unit.chain for unit in noted(models[0], "alternative state")}
            return ({unit.chain for unit in graph.units}, left_out) == ({"A", "D"}, {"B", "C"})
    return False


def test_every_row_holds(reference):
    clean = summary(next(read_models(reference / "inputs" / "clean.pdb", "test")))
    rows = read_table(reference / "inputs.tsv")
    assert rows
    assert [row["file"] for row in rows if not holds(row, reference / "inputs" / row["file"], clean)] == []
