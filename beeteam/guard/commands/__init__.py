"""What a worker's shell commands read, write and run."""
