"""The lesson's figures, demonstrations and problems."""
