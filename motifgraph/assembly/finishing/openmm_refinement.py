"""Minimising models with OpenMM: Amber OL3 in implicit solvent (OBC2)."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._runtime.parallel import parallel_map
from motifgraph.assembly.nucleotide import ATOM_NAMES
from motifgraph.assembly.target import Target
from motifgraph.errors import InputError
from motifgraph.graph.coordinates import SLOT

_FORCE_FIELD = ("amber14/RNA.OL3.xml", "implicit/obc2.xml")
_ITERATIONS, _CUTOFF_NM = 200, 1.2
#: In kJ/mol/nm^2. Charges without counter-ions would swell the fold, and Amber knows no constraints.
_TETHER, _CONSTRAINED_TETHER = 50.0, 20_000.0


def check_refinable(target: Target) -> None:
    try:
        import openmm  # noqa: F401
    except ImportError:
        raise InputError("refining needs OpenMM: pip install 'motifgraph[refine]'") from None
    if (~target.graph.linked & ~np.roll(target.graph.linked, 1)).any():
        raise InputError("cannot refine a strand of one nucleotide")


def refine_atoms(target: Target, models: Sequence[Floats], threads: int | None) -> Iterator[Floats]:
    """The atoms of each model after minimisation. The force field has no 5' phosphate, so that is dropped."""
    import openmm
    from openmm import app

    present = np.isfinite(models[0][..., 0])
    for name in ("P", "OP1", "OP2"):
        present[:, SLOT[name]] &= np.roll(target.graph.linked, 1)
    topology, force_field = _topology(target, present), app.ForceField(*_FORCE_FIELD)
    stiffness = np.full(present.shape, _TETHER)
    for span in target.spans:
        stiffness[span[:2], span.slots] = _CONSTRAINED_TETHER if span.required else _TETHER
    stiffness[[index for index, _ in target.conformations]] = _CONSTRAINED_TETHER
    stiffness[[member for part in target.fixed_parts for member in part.members]] = _CONSTRAINED_TETHER
    platform = openmm.Platform.getPlatformByName("CPU")

    def prepare(atoms: Floats) -> tuple[Any, Any, list[int]]:
        modeller = app.Modeller(topology, atoms[present] / 10 * openmm.unit.nanometer)
        # Modeller draws the hydrogens' first places from the global generator.
        state = random.getstate()
        random.seed(0)
        modeller.addHydrogens(platform=openmm.Platform.getPlatformByName("Reference"))
        random.setstate(state)
        system = force_field.createSystem(
            modeller.topology,
            nonbondedMethod=app.CutoffNonPeriodic,
            nonbondedCutoff=_CUTOFF_NM * openmm.unit.nanometer,
        )
        heavy = [atom.index for atom in modeller.topology.atoms() if atom.element != app.element.hydrogen]
        tether = openmm.CustomExternalForce("k * ((x - x0)^2 + (y - y0)^2 + (z - z0)^2) / 2")
        for name in ("k", "x0", "y0", "z0"):
            tether.addPerParticleParameter(name)
        for index, k, position in zip(heavy, stiffness[present].tolist(), (atoms[present] / 10).tolist()):
            tether.addParticle(index, [k, *position])
        system.addForce(tether)
        return system, modeller.positions, heavy

    def relax(job: tuple[Any, Any, list[int]]) -> Floats:
        system, positions, heavy = job
        context = openmm.Context(system, openmm.VerletIntegrator(0.001), platform, {"Threads": "1"})
        context.setPositions(positions)
        openmm.LocalEnergyMinimizer.minimize(context, maxIterations=_ITERATIONS)
        found = context.getState(getPositions=True).getPositions(asNumpy=True)
        atoms = np.full((*present.shape, 3), np.nan)
        atoms[present] = found.value_in_unit(openmm.unit.angstrom)[heavy]
        return atoms

    return parallel_map(relax, map(prepare, models), threads)


def _topology(target: Target, present: Any) -> Any:
    from openmm import app

    graph, topology = target.graph, app.Topology()
    for index, base in enumerate(graph.sequence):
        if not graph.linked[index - 1]:
            chain = topology.addChain()
        residue = topology.addResidue(base, chain)
        for slot in np.flatnonzero(present[index]).tolist():
            name = ATOM_NAMES[graph.bases[index]][slot]
            topology.addAtom(name, app.Element.getBySymbol(name[0]), residue)
    topology.createStandardBonds()
    return topology
