"""The errors that a user's mistake or machine can cause. Anything else is a bug."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, where there is one, and the cause."""


class OutputError(OSError):
    """A result that cannot be written. The message names the destination and the cause."""


class WorkerError(RuntimeError):
    """A worker process or a cluster was lost before the work was done."""
