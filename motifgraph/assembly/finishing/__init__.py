"""From coarse models to sound, ranked, all-atom ones."""
