"""The parts of the "Your data" page: one module for each tab, and their figures."""
