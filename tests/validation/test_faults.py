"""Each row of faults.tsv: an input that is easy to get wrong, run as the row says, and its right result."""

import math
import re
import tarfile
import zipfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

import motifgraph as mg
from fitting.reference_data import read_table
from motifgraph import folding
from motifgraph.data import EXAMPLES
from tests.cli.conftest import run  # noqa: F401

DUPLEX = "(" * 14 + "&" + ")" * 14
HAIRPIN = ".(((((((...((((.((((.....))..))..))).).)))))))"
FIDELITIES = ("inf_wc", "inf_nwc", "inf_stack", "inf_all")
COVERED = []


def row(given):
    """Marks the test of the row with this `input`."""
    COVERED.append(given)
    return lambda test: test


def rows(cases):
    """Likewise for the keys of a mapping, each of which is passed with its value."""
    COVERED.extend(cases)
    return pytest.mark.parametrize(("given", "expected"), cases.items(), ids=list(cases))


@pytest.fixture
def command(run, reference):  # noqa: F811
    """Run a command line in a scratch folder. Words that name the table's inputs become their paths."""
    folder = reference / "faults"

    def command(line, *more, status=0):
        words = [folder / word if (folder / word).exists() else word for word in line.split()]
        finished = run(*words, *more, "--threads", "1") if words[0] == "cluster" else run(*words, *more)
        assert finished.status == status, finished.err
        return finished

    return command


def column(finished, name):
    return [each[name] for each in finished.rows]


def test_every_row_has_a_test(reference):
    assert Counter(each["input"] for each in read_table(reference / "faults.tsv")) == Counter(COVERED)


@row("copies10.cif.gz copies10_noisy.cif.gz")
def test_ten_copies_are_assigned_rightly(command):
    """The row's shaken entries are in test_comparison.py."""
    assert column(command("compare copies10.cif.gz copies10_noisy.cif.gz"), "rmsd") == ["0.172"]


@row("reference.pdb three_atoms.pdb")
def test_three_atoms_are_no_model(command):
    finished = command("compare reference.pdb three_atoms.pdb", status=1)
    assert (finished.rows, "covers 7% of the reference" in finished.err) == ([], True)


@row("reference.pdb five_bead_model.pdb")
def test_beads_have_no_fidelity(command):
    (scores,) = command("compare reference.pdb five_bead_model.pdb").rows
    assert [scores[name] for name in FIDELITIES] == [""] * 4


@row("reference.pdb mirror.pdb")
def test_a_mirror_image_is_flagged(command):
    motifs = command("compare reference.pdb mirror.pdb --motifs")
    assert column(motifs, "status") == ["absent"] * 5
    assert column(motifs, "mirrored") == [str(units.count(",") + 1) for units in column(motifs, "units")]
    (scores,) = command("compare reference.pdb mirror.pdb").rows
    assert [scores[name] for name in ("mirrored", *FIDELITIES)] == ["46", *["0.0"] * 4]


@row("a reference and a model without non-canonical pairs")
def test_an_undefined_fidelity_is_empty(command):
    (scores,) = command("compare pna_rna_duplex.pdb pna_rna_duplex.pdb").rows
    assert [scores[name] for name in FIDELITIES] == ["1.0", "", "1.0", "1.0"]


@rows({"reference.pdb no_b_column.pdb": [""] * 5, "reference.pdb zero_b.pdb": [""] * 5})
def test_default_b_factors_are_no_plddt(command, given, expected):
    assert column(command(f"compare {given} --motifs"), "plddt") == expected


@row("periodic_strand_jump.pdb")
def test_a_strand_that_jumps_the_box_stays_paired(command):
    finished = command("occupancy periodic_strand_jump.pdb --frames")
    assert [(each["canonical_pairs"], each["rmsd"]) for each in finished.rows] == [("14", "0.0")] * 2
    assert "periodic box" in finished.err


@rows(
    {
        "periodic_wrapped_atoms.pdb": (DUPLEX, "periodic box"),
        "255d.pdb1": ("(((((..(((((&)))))..)))))", "copies of one assembly"),
        "overlap_same_chain.pdb": (HAIRPIN, "on which they lie"),
        "repeated_number_real.pdb": ("." * 7, "insertion code"),
        "pna_rna_duplex.pdb": (DUPLEX, ""),
        "one_bead_model.pdb": ("." * 30, "without a base"),
        "../alignment/queries/1ffk_0_kt7.cif": ("(...((&))......)", ""),
    }
)
def test_each_file_gives_its_dot_bracket_and_note(command, given, expected):
    finished, (structure, words) = command(f"annotate {given} --format dbn"), expected
    assert finished.out.split()[2:] == [structure]
    assert words in finished.err if words else not finished.err


def test_the_clean_twins_of_those_files_agree(command):
    assert command("annotate reference.pdb --format dbn").out.split()[2] == HAIRPIN
    assembled, deposited = (
        command(f"annotate {name} --format dbn").out.split()[1:]
        for name in ("255d.pdb1", "../structures/255d.cif.gz")
    )
    assert assembled == deposited


@row("repeated_number_hairpin.pdb")
def test_a_repeated_number_costs_no_loop(command):
    odd, clean = (
        [(each["type"], each["sequence"], each["status"]) for each in command(f"loops {name}").rows]
        for name in ("repeated_number_hairpin.pdb", "reference.pdb")
    )
    assert (len(odd), odd) == (5, clean)


@row("sifts_no_hash_lines.cif")
def test_categories_need_no_lines_between_them(command, reference):
    name = "sifts_no_hash_lines.cif"
    text = (reference / "faults" / name).read_text()
    Path("parted").mkdir()
    Path("parted", name).write_text(text.replace("\nloop_\n", "\n#\nloop_\n"))
    assert command(f"annotate {name}").out == command("annotate parted").out
    assert command(f"annotate {name} --format dbn").out.split()[1] == "UAAUCUUUGACAGAUU"


@row("three_entries.cif.gz")
@pytest.mark.parametrize("options", ["", "--models all"])
def test_each_data_block_is_an_entry(command, options):
    apart = [EXAMPLES / f"{entry}.cif.gz" for entry in ("1q9a", "1ehz", "1y26")]
    together = command(f"annotate three_entries.cif.gz --format dbn {options}").out
    assert together.split()[::3] == [">1Q9A", ">1EHZ", ">1Y26"]
    assert together == command("annotate --format dbn", *apart).out


@row("models.zip")
def test_archives_read_like_a_folder(command, reference):
    with zipfile.ZipFile(reference / "faults" / "models.zip") as archive:
        archive.extractall("models")
    with tarfile.open("models.tar.gz", "w:gz") as archive:
        archive.add("models")
    folder = command("annotate models").rows
    assert folder
    assert command("annotate models.zip").rows == command("annotate models.tar.gz").rows == folder


@row("names.tsv")
def test_names_in_a_table_are_ids(command, reference):
    given = [line.split("\t") for line in (reference / "faults" / "names.tsv").read_text().splitlines()]
    assert [[each["id"], each["sequence"]] for each in command("fold names.tsv --format tsv").rows] == given


@row("the word trna, with no such file")
def test_words_are_not_folded(command):
    finished = command("fold trna", status=1)
    assert (finished.out, finished.err) == ("", "error: trna: No such file or directory\n")
    (folded,) = folding.fold_all({"RyhB": "GGGGAAAACCCC"})
    assert (folded.id, folded.sequence, folded.structure) == ("RyhB", "GGGGAAAACCCC", "((((....))))")
    with pytest.raises(mg.InputError, match="not nan"):
        mg.fold(math.nan)


@row("pk.dbn")
def test_pseudoknot_letters_are_read(command):
    assert set(column(command("predict pk.dbn"), "query")) == {"pk/4-13"}
    command("build --sequence pk.dbn --models 1 --attempts 2 --threads 1 -o built")
    (model,) = Path("built").glob("*.cif")
    sequence, structure = mg.annotate(model).to_dot_bracket()
    assert sequence == "GGGGAAGGCAAACCCCAAAGCCA"
    assert [symbol == "." for symbol in structure] == [symbol == "." for symbol in "((((..AAA...))))...aaa."]


@row("1duq.dbn")
def test_predict_reads_two_strands(command):
    loops = {each["query"]: each["sequence"] for each in command("predict 1duq.dbn").rows}
    assert loops == {"1DUQ/4-7,19-23": "GGGC*GGUAC", "1DUQ/8-9,16-18": "GC*GAC"}


@row("duplicate_row_names.sto")
def test_identical_rows_count_once(command):
    assert "URS000080DE02_31504/1-69" in command("cm build duplicate_row_names.sto -o family.cm").err
    assert re.findall(r"NSEQ +(\d+)", Path("family.cm").read_text())[0] == "5"


@row("clustal.aln")
def test_clustal_is_an_alignment(command):
    assert set(column(command("predict clustal.aln"), "query")) == {"clustal/5-23"}
    assert [(each["module"], each["count"]) for each in command("scan clustal.aln").rows] == [
        ("G-bulge", "2")
    ]
    command("cm build clustal.aln -o family.cm")
    assert re.findall(r"(?:CLEN|NSEQ) +(\d+)", Path("family.cm").read_text())[:2] == ["27", "2"]


@row("extended_ids/pdb_00001ehz.cif.gz")
def test_another_entrys_table_is_refused(command):
    line = "annotate extended_ids/pdb_00001ehz.cif.gz --annotations extended_ids/1evv_basepair.tsv"
    assert "annotates 1EVV, not 1EHZ" in command(line, status=1).err


@row("extended_ids/")
def test_motif_ids_survive_extended_ids(command):
    entries = ("1ehz", "1evv", "1q9a", "1y26", "430d", "6tna")
    command("cluster -o short", *(EXAMPLES / f"{entry}.cif.gz" for entry in entries))
    command("cluster extended_ids -o extended --previous short")
    short, extended = (read_table(Path(name, "instances.tsv")) for name in ("short", "extended"))
    assert (len({each["motif_id"] for each in short}), extended) == (13, short)


def listed_interactions(*tables):
    """Of fr3d-python's tables: the true pairs and stacks, both ways, without the operator of the identity."""
    text = re.sub(r"\|+(ASM|P)_1\b", "", "".join(table.read_text() for table in tables))
    found = {tuple(line.split("\t")[:3]) for line in text.splitlines()}
    return {each for each in found if re.fullmatch("[ct][WHS]{2}|s[35]{2}", each[1])}


def assert_same_interactions(finished, listed):
    ours = {(each["unit1"], each["interaction"], each["unit2"]) for each in finished.rows}
    ours = {each for each in ours if not each[1].endswith(("BPh", "BR"))}
    assert ours | {(j, label[0] + label[:0:-1], i) for i, label, j in ours} == listed != set()


@row("fr3d_output/ with 1EHZ")
def test_fr3d_pythons_folder_is_read(command, reference):
    tables = (reference / "faults" / "fr3d_output" / f"1EHZ_{kind}.txt" for kind in ("basepair", "stacking"))
    finished = command("annotate --annotations fr3d_output", EXAMPLES / "1ehz.cif.gz")
    assert_same_interactions(finished, listed_interactions(*tables))


@row("430D_unnamed_operator.cif")
@pytest.mark.parametrize("operator", ["ASM_1", "P_1"])
def test_an_operator_may_name_the_deposited_copy(command, reference, operator):
    table = reference / "faults" / "fr3d_output" / "430D_basepair.txt"
    Path("pairs.txt").write_text(table.read_text().replace("ASM_1", operator))
    finished = command("annotate 430D_unnamed_operator.cif --annotations pairs.txt")
    assert_same_interactions(finished, listed_interactions(table))


@row("comb3000.dbn")
def test_a_deep_comb_is_drawn(command, reference):
    """Its time is measured in benchmarks/."""
    command("draw comb3000.dbn -o comb.svg")
    letters = [each.text for each in ElementTree.parse("comb.svg").iter() if each.text in set("ACGU")]
    assert "".join(letters) == (reference / "faults" / "comb3000.dbn").read_text().split()[-2]
