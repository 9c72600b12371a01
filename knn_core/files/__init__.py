"""The steps of `table.read_file`: bytes to a grid of text, then its rows, then its columns."""
