"""3D models by constraint satisfaction."""
