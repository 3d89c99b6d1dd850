"""The example notebook runs in a real kernel, whose event loop is running."""

from testkit import ROOT


def test_the_notebook_compares_a_frame_and_shows_a_card(tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(ROOT / "examples" / "compare.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output for output in outputs if output.output_type != "execute_result"] == []
    comparison, card = (output.data for output in outputs if "<iframe" in output.data.get("text/html", ""))
    assert "3 players (small, medium, large), 200 items" in comparison["text/plain"]
    assert "Comparison of 3 players" in comparison["text/html"]
    assert "baseline/strong" in card["text/plain"]
    assert "&lt;svg" in card["text/html"]
