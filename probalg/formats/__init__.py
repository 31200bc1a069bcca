"""Models from and to files, the texts of other tools, and their objects."""

from probalg.formats.files import load, save
from probalg.formats.objects import convert
from probalg.formats.texts import from_text, to_text

__all__ = ["convert", "from_text", "load", "save", "to_text"]
