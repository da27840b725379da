"""Parameters and example structures. SOURCES.md gives the origin of each file."""

from pathlib import Path

from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import replacing_folder

DATA = Path(__file__).parent
EXAMPLES = DATA / "examples"
TUTORIAL = DATA / "tutorial"


def write_examples(folder: PathLike) -> None:
    """Copy the tutorials' inputs: the bundled structures, an alignment, and a sequence to search.

    Parameters
    ----------
    folder
        A new folder, or an earlier copy to replace.

    Raises
    ------
    OutputError
        If the folder holds anything else, or was edited.

    Examples
    --------
    >>> from pathlib import Path
    >>> mg.write_examples("copy")
    >>> len(list(Path("copy/structures").iterdir()))
    26
    """
    with replacing_folder(folder, "examples") as scratch:
        (scratch / "structures").mkdir()
        # Contents alone: the permissions of a read-only install must not come along.
        for source, target in (EXAMPLES, scratch / "structures"), (TUTORIAL, scratch):
            for path in source.iterdir():
                (target / path.name).write_bytes(path.read_bytes())
