"""Reads the values of fields that recipes, roles and JSON teams have, and reports unknown fields."""
