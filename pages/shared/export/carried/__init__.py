"""Code that scripts carry in their own text. The app never runs it: students read it.

A script gets all of a module but its docstring and imports, so whatever a module imports must be
in `script.LIBRARY`, or be a function of `knn_core` that can be copied in beside it.
"""
