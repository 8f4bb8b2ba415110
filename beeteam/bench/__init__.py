"""Puts teams and a plain prompt to the same cases, and scores them."""
