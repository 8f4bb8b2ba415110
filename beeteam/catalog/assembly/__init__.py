"""Joins a recipe's file with its roles, and gives it steps."""
