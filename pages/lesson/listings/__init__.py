"""Programs that the lesson shows in full. The tests run them."""
