"""Base frames, neighbours, superposition, discrepancy and periodic boxes."""
