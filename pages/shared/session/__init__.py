"""One visitor's state, and the work done for them."""
