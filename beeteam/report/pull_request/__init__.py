"""Second reviews, and the review that is posted on a pull request."""
