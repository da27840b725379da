import itertools

import numpy as np
import pytest

from motifgraph import InputError, InteractionGraph, annotate
from motifgraph.assembly import Constraints, cut_fragments, read_fragments, write_fragments
from motifgraph.assembly.fragments.library_matches import Matcher
from motifgraph.assembly.rigid import placed
from motifgraph.assembly.target import make_target
from motifgraph.data import EXAMPLES


@pytest.fixture(scope="module")
def small():
    return cut_fragments([EXAMPLES / "1ehz.cif.gz", EXAMPLES / "1y26.cif.gz"], threads=1)


def test_a_stored_library_gives_back_the_atoms(small, tmp_path):
    write_fragments(small, tmp_path / "own")
    again = read_fragments(tmp_path / "own")
    assert again.chains == ["1EHZ|A", "1Y26|X"]
    assert np.array_equal(again.neighbours, small.neighbours)
    native = annotate(EXAMPLES / "1ehz.cif.gz").coordinates.atoms[:, :12]
    assert np.abs(placed(again.frames, again.backbones)[:76] - native).max() < 0.01


def test_the_bundled_library_is_cut_from_the_examples(small):
    bundled = read_fragments()
    assert {name[:4].lower() for name in bundled.chains} == {path.name[:4] for path in EXAMPLES.glob("*.gz")}
    rows = bundled.chain == bundled.names.index("1EHZ|A")
    assert np.allclose(bundled.frames[rows], small.frames[:76], atol=1e-3)


def test_entries_and_similar_chains_are_left_out():
    library = read_fragments()

    def lost(smaller):
        return set(library.chains) - set(smaller.chains)

    assert lost(library.without(["1dqf", "1S72|9", "9XYZ"])) == {"1DQF|A", "1DQF|B", "1S72|9"}
    trna = annotate(EXAMPLES / "1ehz.cif.gz").sequence
    assert lost(library.without_similar(trna)) == {"1EHZ|A", "1EVV|A", "6TNA|A"}
    assert "6Y2L|A" in lost(library.without_similar(trna, 0.5))
    assert lost(library.without_similar("GCCACCCUG&CAGGGUCGGC")) == {"1DQF|A", "1DQF|B"}


def test_matching_finds_every_place_with_the_same_strands_and_pairs(small):
    target = make_target(InteractionGraph.from_dot_bracket("GGAAAACC", "((....))"), Constraints())
    graphs = [annotate(EXAMPLES / f"{name}.cif.gz") for name in ("1ehz", "1y26")]
    pairs = {
        frozenset([shift + graph.index(edge.unit1), shift + graph.index(edge.unit2)])
        for shift, graph in zip((0, 76), graphs)
        for edge in graph.interactions()
        if edge.interaction == "cWW"
    }
    steps = [i for i in range(len(small) - 1) if small.linked[i] and small.usable[i : i + 2].all()]
    expected = [
        [i, i + 1, j, j + 1]
        for i, j in itertools.product(steps, steps)
        if {frozenset([i, j + 1]), frozenset([i + 1, j])} <= pairs
    ]
    assert len(expected) > 50
    assert Matcher(target, small).match([0, 1, 6, 7]).sources.tolist() == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "needs a newer motifgraph"),
        ({"format": "other"}, "not a fragment library"),
        ({"frames": np.zeros((3, 3, 4))}, "frames has the wrong shape"),
        ({"neighbours": np.full((22, 147), 147)}, "neighbours is out of range"),
        ({"names": np.array([{}], object)}, "damaged"),
    ],
)
def test_a_damaged_library_is_refused(small, tmp_path, change, message):
    write_fragments(small, tmp_path / "own.npz")
    with np.load(tmp_path / "own.npz") as arrays:
        np.savez(tmp_path / "bad.npz", **{**arrays, **change})
    with pytest.raises(InputError, match=f"bad.npz: .*{message}"):
        read_fragments(tmp_path / "bad.npz")


def test_other_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a fragment library"):
        read_fragments(EXAMPLES / "1ehz.cif.gz")
    with pytest.raises(InputError, match="No such file"):
        read_fragments(tmp_path / "absent")
