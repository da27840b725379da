"""`python -m motifgraph`."""

from motifgraph.cli.main import main

main()
