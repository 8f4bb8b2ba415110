"""The part of `run: checks` that runs a lane's sweeps."""
