"""The assignment file.

- `tasks`: the keys that say what is asked;
- `wording`: the instructor's words, with formulas in them;
- `reading`: the file, checked key by key;
- `assignment`: the result.
"""
