"""The `motifgraph` program. Commands import what they need when they run, so that start-up stays short."""

import atexit
import contextlib
import gc
import importlib
import logging
import os
import pkgutil
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from motifgraph._runtime.progress import showing_progress
from motifgraph.cli import commands
from motifgraph.cli.progress_bar import terminal_bar
from motifgraph.cli.signatures import for_typer
from motifgraph.errors import InputError, OutputError, WorkerError

_INTERRUPTED = 130
_USERS_OF_IGRAPH = ("compare", "demo", "rins", "search")


def make_app(wanted: str | None = None) -> typer.Typer:
    """The program with every command, or with only the wanted one, which starts sooner."""
    app = typer.Typer(
        help="Find, cluster and search RNA structural motifs.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    names = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))
    for name in [name for name in names if name.replace("_", "-") == wanted] or names:
        command = getattr(importlib.import_module(f"{commands.__name__}.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(for_typer(command))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("motifgraph", version("motifgraph"))
        raise typer.Exit


def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    if context.invoked_subcommand in _USERS_OF_IGRAPH and "matplotlib" not in sys.modules:
        # igraph imports pyplot if it finds it, which would double the start-up.
        sys.modules["matplotlib"] = None  # type: ignore[assignment]
        context.call_on_close(lambda: sys.modules.pop("matplotlib"))


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = {logging.ERROR: "error: ", logging.WARNING: "note: "}.get(record.levelno, "")
        print(prefix + record.getMessage(), file=sys.stderr)


@contextlib.contextmanager
def _keeping_interrupts() -> Iterator[None]:
    """Python drops a Ctrl-C that lands in a callback or finalizer, and the compiler runs many of both."""

    def interrupt(frame: object, event: str, argument: object) -> None:
        if event == "call":
            raise KeyboardInterrupt

    def hook(lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_type is KeyboardInterrupt:
            # Raised here, it would be dropped again. A profile function is removed once it raises.
            sys.setprofile(interrupt)
        else:
            report(lost)

    report, sys.unraisablehook = sys.unraisablehook, hook
    try:
        yield
    finally:
        sys.unraisablehook = report


def main(app: typer.Typer | None = None) -> None:
    # Our matrices are tiny, and a BLAS thread pool costs more to start than it could save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for cycles among Numba's many objects, while importing and again at exit, finds none.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("motifgraph")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    try:
        with _keeping_interrupts(), showing_progress(terminal_bar if sys.stderr.isatty() else None):
            (app or make_app("".join(sys.argv[1:2])))(prog_name="motifgraph")
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            # Files are in order by now. A thread may still be in a kernel or a compiler, so do not wait.
            os._exit(_INTERRUPTED)
        raise
    except (InputError, OutputError, WorkerError) as error:
        log.error("%s", error)
        sys.exit(1)
