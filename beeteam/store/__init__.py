"""What lies on disk, with its locks and atomic writes."""
