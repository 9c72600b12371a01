"""The live canvas: its state, what Python computes for it, and the socket between them."""
