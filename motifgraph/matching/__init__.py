"""Graph algorithms that know nothing about RNA."""
