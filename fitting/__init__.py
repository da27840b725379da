"""Scripts that fit the parameters in data/ to reference data, and measure them on data held out."""
