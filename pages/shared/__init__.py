"""What the pages have in common: state, widgets, figures and the server's own routes."""
