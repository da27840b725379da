"""A family for each chain of the reference structures, so that relatives can be left out together."""

import re

import gemmi
import networkx as nx

from fitting.reference_data import reference_folder

# Model-labelled. The first pattern that a chain's description, or else a short chain's entry title, has.
KNOWN = {
    "large subunit": r"\b(23|25|26|28|5\.8) ?S\b|large subunit|\bLSU\b|sarcin|\bSRL\b|\bkt-?\d",
    "small subunit": r"\b(12|16|18) ?S\b|small subunit|\bSSU\b|decoding|\bA[- ]site",
    "5S": r"\b5 ?S\b",
    "SAM": r"\bSAM\b|adenosylmethionine|yitJ",
    "U4": r"\bU4",
    "lysine": r"lysine ribosw|lysine.*riboswitch",
    "T-box": r"\bT-?box",
    "tRNA": r"\bt-?RNA|transfer r|anticodon",
    "SRP": r"\bSRP\b|signal recognition|\b(4\.5|7) ?SL?\b",
    "RNase P": r"RNase ?P\b|ribonuclease P\b",
    "group I": r"group I\b|P4-?P6",
    "group II": r"group II",
    "purine": r"(guanine|adenine|purine|guanosine)[- ].*riboswitch",
    "TPP": r"\bTPP\b|thiamine|thi-?box",
    "box C/D": r"\bC/D\b",
    "CRISPR": r"sgRNA|crRNA|\bCas\d",
    **{name: name for name in ("hammerhead", "hairpin ribozyme", "glmS", "FMN", "preQ", "twister", "pistol")},
}
WORD, SHARED = 10, 0.25


def _chains(path):
    structure = gemmi.read_structure(str(path))
    structure.setup_entities()
    title, descriptions = dict(structure.info).get("_struct.title", ""), {}
    if ".cif" in path.name:
        rows = gemmi.cif.read(str(path))[0].find("_entity.", ["id", "pdbx_description"])
        descriptions = {row.str(0): row.str(1) for row in rows}
    for chain in structure[0]:
        polymer = chain.get_polymer()
        sequence = "".join(residue.name for residue in polymer if residue.name in ("A", "C", "G", "U"))
        if sequence:
            entity = structure.get_entity_of(polymer)
            texts = [descriptions.get(entity.name, "") if entity else "", title * (len(sequence) < 500)]
            names = (name for text in texts for name, key in KNOWN.items() if re.search(key, text, re.I))
            yield (path.name[:4].upper(), chain.name), sequence, next(names, "")


def chain_families(paths=None):
    """By (entry, chain). A chain without a known name joins those that share a quarter of its words."""
    paths = paths or sorted((reference_folder() / "structures").iterdir())
    chains = [chain for path in paths for chain in _chains(path)]
    words = {key: {text[at : at + WORD] for at in range(len(text) - WORD + 1)} for key, text, _ in chains}
    families = {key: name for key, _, name in chains if name}
    unnamed = nx.Graph()
    unnamed.add_nodes_from(words.keys() - families.keys())

    def overlap(one, other):
        return len(words[one] & words[other]) / max(1, min(len(words[one]), len(words[other])))

    unnamed.add_edges_from([(a, b) for a in unnamed for b in unnamed if a < b and overlap(a, b) >= SHARED])
    named = dict(families)
    for group in nx.connected_components(unnamed):
        share, nearest = max((overlap(key, other), name) for key in group for other, name in named.items())
        families |= dict.fromkeys(group, nearest if share >= SHARED else "|".join(min(group)))
    return families


def family_of(unit, families):
    return families.get((unit.entry, unit.chain), unit.entry)
