"""Turns stored results into pictures."""
