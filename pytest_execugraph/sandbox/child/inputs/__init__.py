"""Calls the candidate's functions with other inputs than the tests', for the auditor.

- ``recorder`` reports the tests' own calls as Python source, which ``writing`` makes of values.
- ``runner`` runs such calls on the candidate and on its variants.
"""
