"""Finding a query in structures, by its graph or by its shape."""
