"""Marking answers and lines of working.

- `question` and `kinds`: what is asked, and what counts as a right answer;
- `working`, with `rows`, `citations`, `equations` and `statements`: a student's lines;
- `diagnosis`, with `repairs` and `sketch`: which mistake was made;
- `grades` and `report`: the results.
"""
