import pytest

from motifgraph import InputError
from motifgraph.assembly import Constraints, Distance, Template, read_constraints

TEXT = """
pairs = [[8, "tWH", 14], ["A:19", 56]]
syn = "3-5"

[[distances]]
between = [12, 40]
atoms = ["P", "N1"]
max = 15

[[templates]]
file = "known.cif"
positions = "1-7"
select = "A:11-17"
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_file_says_the_same_as_objects(tmp_path, encoding, newline):
    (tmp_path / "c.toml").write_text(TEXT, encoding, newline=newline)
    assert read_constraints(tmp_path / "c.toml") == Constraints(
        pairs=[[8, "tWH", 14], ["A:19", 56]],
        syn="3-5",
        distances=[Distance(12, 40, max=15, atoms=["P", "N1"])],
        templates=[Template(tmp_path / "known.cif", "1-7", "A:11-17")],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no constraint"),
        ("pairs = [[1, 2]", "not valid TOML"),
        ("pair = [[1, 2]]", "unknown key 'pair'"),
        ("pairs = [1, 2]", "pairs must look like"),
        ("syn = [true]", "syn must look like"),
        ("[distances]\nbetween = [1, 2]", "distances must look like"),
        ("[[distances]]\nmax = 3", "between is missing"),
        ("[[distances]]\nbetween = [1, 2]\nmax = '3'", "max in .* must look like"),
        ("[[distances]]\nbetween = [1, 2]\nsyn = [3]", "unknown key 'syn' in"),
    ],
)
def test_mistakes_name_the_file_and_the_key(tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=f"c.toml: {message}"):
        read_constraints(tmp_path / "c.toml")
