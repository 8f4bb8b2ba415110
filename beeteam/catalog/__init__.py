"""Recipes, roles and skills: reading, precedence and validation."""
