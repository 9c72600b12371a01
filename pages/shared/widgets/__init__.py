"""Controls and words that several pages show."""
