"""From PDB and mmCIF text to nucleotides with a backbone and coordinates."""
