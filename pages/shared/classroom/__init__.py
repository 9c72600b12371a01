"""One figure in a page of its own: embedded, presented to a class, or set as homework."""
