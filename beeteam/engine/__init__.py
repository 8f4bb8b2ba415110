"""Operations on a stored run, shared by the hooks and the command line."""
