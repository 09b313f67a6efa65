"""`readfirst memory`: existing memory, checked against itself."""
