"""From coordinates to pairs, stacks and backbone contacts."""
