"""Which 3D motif a loop's sequence forms, by stochastic grammars (JAR3D)."""
