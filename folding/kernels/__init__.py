"""The recurrences for one strand."""
