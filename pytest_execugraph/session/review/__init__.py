"""`--synth-review`: the user decides on each solution, between solving and writing.

- `dialogue.py` shows each diff and asks, through the `keyboard.py`.
- `offers.py` keeps the answers, and takes code that is turned down out of everything.
- `revision.py` has what a problem is solved again with, and joins the records of both tries.
"""
