"""What every function on structures takes: files, indexes and objects, as annotated graphs."""
