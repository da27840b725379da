import tracemalloc

import gemmi
import pytest

import motifgraph as mg
from motifgraph.data import EXAMPLES

SARCIN = EXAMPLES / "1q9a.cif.gz"


def write_frames(path, opened):
    """Frames split by END. In an opened one, C2658 lies far from its partner G2663."""
    texts = []
    for shift in (0, 30):
        structure = gemmi.read_structure(str(SARCIN))
        for atom in structure[0][0]["2658"][0]:
            atom.pos += gemmi.Position(shift, 0, 0)
        texts.append(
            "".join(line for line in structure.make_pdb_string().splitlines(True) if line.startswith("ATOM"))
            + "END\n"
        )
    path.write_text("".join(texts[flag] for flag in opened))
    return path


def test_occupancy_and_frames(tmp_path):
    path = write_frames(tmp_path / "md.pdb", [0, 1, 0, 0])
    (result,) = mg.occupancy(path)
    pairs = {row.unit1.number: row.occupancy for row in result.interactions if row.interaction == "cWW"}
    assert (result.frames, pairs.pop(2658), set(pairs.values())) == (4, 0.75, {1.0})
    first, second, third, _ = mg.summarise_frames(path)
    assert (first.rmsd, first.inf_all, third.model, third.structure) == (0, 1, 3, first.structure)
    assert (first.canonical_pairs - second.canonical_pairs, second.rmsd > 3, second.inf_all < 1) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize(
    "consume",
    [mg.occupancy, lambda path: sum(1 for _ in mg.summarise_frames(path))],
    ids=["occupancy", "frames"],
)
def test_memory_does_not_grow_with_the_frames(tmp_path, consume):
    consume(write_frames(tmp_path / "warm.pdb", [0, 1]))
    peaks = []
    for count in (200, 450):
        path = write_frames(tmp_path / "md.pdb", [0] * count)
        tracemalloc.start()
        consume(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 1e6
