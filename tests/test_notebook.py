from pathlib import Path

import nbformat
from nbclient import NotebookClient

TOUR = Path(__file__).parent.parent / "docs" / "examples" / "tour.ipynb"


def test_the_tour_runs_and_displays_its_results(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    notebook = nbformat.read(TOUR, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.source for cell in cells if cell.outputs] == []

    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    assert [cell.source for cell in cells if len(cell.outputs) != 1] == []
    shown = [cell.outputs[0].get("data", {}) for cell in cells]
    pages = [data["text/html"] for data in shown if "text/html" in data]
    assert len(pages) == len(cells) - 2
    assert sum("<svg" in page for page in pages) >= 4
    assert {"text/plain": "(True, 3)"} in shown
