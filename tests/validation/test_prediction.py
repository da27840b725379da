import numpy as np
import pytest

from fitting import fit_ranking
from fitting.reference_data import read_table
from motifgraph.modules import idi_table, open_predictor, predict
from motifgraph.modules.jar3d.prediction import FAMILIARITY, SHARPNESS, WEIGHTS


def test_jar3d_scores_and_decisions(reference):
    predictor = open_predictor(sorted((reference / "jar3d").glob("*.zip")))
    rows = [row for path in (reference / "jar3d").glob("later_loops_*.tsv") for row in read_table(path)]
    agreed = []
    for row, found in zip(rows, predict([row["sequence"] for row in rows], predictor, top=None), strict=True):
        true = next(each for each in found.candidates if each.motif_id == row["true_group_1.13"])
        same_score = abs(true.score - float(row["jar_score"])) <= 0.01
        agreed.append(same_score and true.accepted == bool(float(row["jar_accepted"])))
    print(f"{sum(agreed)} of {len(agreed)} loops have JAR3D's score and decision")
    assert sum(agreed) == len(agreed) == 133


def test_isostericity(reference):
    rows = [row for row in read_table(reference / "jar3d" / "idi_2014.tsv") if row["idi"] != "NA"]
    ours = np.array([idi_table(r["family"])[tuple(map("ACGU".index, r["pair1"] + r["pair2"]))] for r in rows])
    published, known = np.array([float(row["idi"]) for row in rows]), np.isfinite(ours)
    correlation, apart = (
        np.corrcoef(ours[kept], published[kept])[0, 1] for kept in (known, known & (ours > 0))
    )
    print(
        f"correlation {correlation:.3f} over {known.sum()} of {len(rows)} entries; {apart:.3f} off diagonal"
    )
    assert correlation >= 0.905 and apart >= 0.88


def test_families_left_out(reference):
    folds = fit_ranking.loops_by_fold()
    fitted, tested = (
        list(fit_ranking.held_out(folds, names)) for names in (fit_ranking.FITTED, fit_ranking.TESTED)
    )
    assert fit_ranking.fit(fitted) == pytest.approx(WEIGHTS, abs=0.02)
    assert np.concatenate(fit_ranking.fit_probabilities(fitted)) == pytest.approx(
        FAMILIARITY + SHARPNESS, abs=0.1
    )
    fifths = fit_ranking.calibration(tested)
    print("loops, mean probability, share right", *fifths.items(), sep="\n")
    counts, claimed, right = np.array(list(fifths.values())).T
    assert np.average(abs(claimed - right), weights=counts) < 0.06
    results = fit_ranking.accuracy(tested)
    print("loops, top-1, top-5, accepted within the top 5", *results.items(), sep="\n")
    _, first, five, _ = results["all", "any"]
    assert first >= 0.47 and five >= 0.73
