"""Parameters and example structures. SOURCES.md gives the origin of each file."""

from pathlib import Path

DATA = Path(__file__).parent
EXAMPLES = DATA / "examples"
