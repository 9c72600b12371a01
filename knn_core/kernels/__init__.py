"""The floor below the method: compiling, vectors, threads and the tuned vote."""
