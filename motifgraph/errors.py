"""The errors that a user's mistake or machine can cause. Anything else is a bug."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, where there is one, and the cause.

    It is a `ValueError`. Within a batch it is not raised: its message goes to the result's `failures`.

    Examples
    --------
    >>> try:
    ...     mg.annotate("typo.cif")
    ... except mg.InputError as error:
    ...     print(error)
    typo.cif: No such file or directory
    """


class OutputError(OSError):
    """A result that cannot be written. The message names the destination and the cause.

    It is an `OSError`. An earlier file at the destination is left as it was.

    Examples
    --------
    >>> try:
    ...     mg.write_script({}, "view.txt", "structures")
    ... except mg.OutputError as error:
    ...     print(error)
    view.txt: name it .pml for PyMOL or .cxc for ChimeraX
    """


class WorkerError(RuntimeError):
    """A worker process or a cluster was lost before the work was done.

    It is a `RuntimeError`. The usual cause is a lack of memory, so try fewer `threads`.

    Examples
    --------
    >>> try:
    ...     loops = mg.find_loops("structures/1ehz.cif.gz")
    ... except mg.WorkerError:
    ...     loops = mg.find_loops("structures/1ehz.cif.gz", threads=1)
    >>> len(loops)
    4
    """
