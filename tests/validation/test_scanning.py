import pytest

from fitting.fit_modules import count_clusters, seeds
from motifgraph.alignments import read_alignment
from motifgraph.modules import scan


@pytest.mark.parametrize("family, share", [("RF00162", 0.875), ("RF00015", 0.825)])
def test_annotated_kink_turns(reference, family, share):
    alignment = read_alignment(reference / "families" / "seeds" / f"{family}.sto")
    marks = alignment.columns["RNA_motif_k_turn"]
    [cluster] = [each for each in scan(alignment) if each.module == "kink-turn"]
    print(cluster[:-1])
    assert cluster.fraction >= share
    assert all(marks[strand.start : strand.stop].count("X") >= 5 for strand in cluster.strands)


@pytest.mark.parametrize("theirs", [False, True], ids=["bundled", "RMDetect's"])
def test_the_lysine_riboswitch(reference, theirs):
    found = scan(reference / "rmdetect" / "lys.stk", reference / "rmdetect" if theirs else None)
    starts = [(each.module, *sorted(strand.start + 1 for strand in each.strands)) for each in found]
    print(starts)
    for name, first, second in (
        ("KT" if theirs else "kink-turn", 43, 65),
        ("GB" if theirs else "G-bulge", 29, 81),
    ):
        assert any(module == name and abs(i - first) <= 1 and abs(j - second) <= 1 for module, i, j in starts)


def test_shuffled_seeds(reference):
    """On 40 rows of each seed; `python -m fitting.fit_modules` takes all."""
    thinned = [each.select(range(0, len(each), 1 + len(each) // 40)) for each in seeds().values()]
    real, shuffled = count_clusters(thinned, 7)
    print(f"{shuffled} clusters in shuffled seeds, {real} in real ones")
    assert shuffled <= 1 and real >= 22
