import pytest
import RNA

from motifgraph import folding


@pytest.fixture(scope="session")
def cheap_loops(tmp_path_factory):
    """Conditions under which no kind of loop is so rare that a fault in it would vanish in the sum."""
    path = tmp_path_factory.mktemp("energies") / "cheap.par"
    RNA.params_load_RNA_Turner2004()
    RNA.params_save(str(path))
    lines, section = [], ""
    for line in path.read_text().splitlines():
        section = line[2:] if line.startswith("# ") else section
        if section == "ML_params" and line.split()[:1] == ["0"]:
            line = "5 0 -70 0 -20 0"
        elif section in ("hairpin", "bulge", "internal") and not line.startswith("#"):
            line = " ".join(str(int(word) // 9) if word.isdigit() else word for word in line.split())
        lines.append(line)
    path.write_text("\n".join(lines) + "\n")
    model = folding.Model(parameters=path)
    assert model.energies.tables["ML_params"][2] == -70
    return {"model": model, "terms": folding.Terms(-0.6, -0.9, 0.13, 0.07, -0.21, 0.3, 0.45)}
