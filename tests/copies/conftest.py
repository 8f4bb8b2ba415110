from projects import new_project, project  # noqa: F401
