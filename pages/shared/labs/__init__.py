"""The figures and widgets of the three laboratories."""
