"""3D structures: reading, base frames, annotation, superposition and writing."""
