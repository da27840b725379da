"""The interaction graph, its secondary structure, loops and file formats."""
