from motifgraph.data import EXAMPLES


def test_a_whole_trna_gives_one_row_and_says_why(run):
    result = run("search", EXAMPLES / "1evv.cif.gz", "--like", EXAMPLES / "1ehz.cif.gz")
    (row,) = result.out.splitlines()[1:]
    assert row.split("\t")[2:] == ["0.15943", "true"]
    assert "best match at each site" in result.err


def test_exhaustive_lists_the_variants_too(run):
    words = "search", EXAMPLES / "2n82.cif.gz", "--like", EXAMPLES / "2n82.cif.gz"
    best, every = (run(*words, *more).out.splitlines() for more in ((), ("--exhaustive",)))
    assert len(best) == 2 < len(every)
    assert best == every[:2]
