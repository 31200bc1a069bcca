"""Marking a whole class.

- `tables` and `cells`: a CSV or xlsx file as rows of text;
- `columns` and `responses`: which cell is whose answer to what;
- `marking` and `gradebook`: the marks, and which attempt counts;
- `sheets` and `report`: what is written.
"""
