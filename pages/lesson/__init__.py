"""The lesson's chapters, and the parts that they are made of."""
