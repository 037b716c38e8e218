"""Changing the user's files.

- `leftovers.py` first removes the temporary files of earlier writes that were killed.
- `writer.py` rechecks the solutions together, and writes those that pass.
- `merging.py` joins the solutions that change the same file.
"""
