"""Secondary structures from sequence."""
