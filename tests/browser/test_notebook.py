"""The example notebook, run by Jupyter's own kernel and shown in Chromium."""

import nbclient
import nbconvert
import nbformat

import etfast
from tests.support.dumps import odd_names_block
from tests.support.programs import ROOT


def shown(browser, body):
    page, problems = browser.new_page(), []
    page.set_content("<body></body>")
    plain_style = page.evaluate("getComputedStyle(document.body).font")
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda request: problems.append(request.url))
    page.set_content(f"<body>{body}</body>")
    page.frame_locator("iframe").last.locator("#subtitle").filter(has_text="run").wait_for()
    assert page.evaluate("getComputedStyle(document.body).font") == plain_style
    assert page.evaluate("typeof picking") == "undefined"
    assert problems == []
    return page


def test_ten_lines_go_from_a_module_to_its_slowest_layer(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    notebook = nbformat.read(ROOT / "examples/slowest_layer.ipynb", as_version=4)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert len([line for line in code.splitlines() if line]) <= 10
    nbclient.execute(notebook, cwd=str(tmp_path))
    body, _ = nbconvert.HTMLExporter(template_name="basic").from_notebook_node(notebook)
    report = shown(browser, body).frame_locator("iframe")
    assert (
        report.locator("#slowest-layer").inner_text().startswith("The slowest layer is 1 (Linear)")
    )
    report.locator("#slowest-layer button").click()
    assert report.locator("#operators .marked td").first.inner_text() == "1"


def test_two_traces_with_odd_names_share_a_page(browser, write):
    trace = etfast.read(write({**odd_names_block(), "name": '"></iframe><b>'}))
    page = shown(browser, trace._repr_html_() * 2)
    assert page.locator("body > *").count() == page.locator("iframe").count() == 2
    for frame in page.main_frame.child_frames:
        assert "</script><b>x</b>" in frame.inner_text("#operators")
        assert frame.evaluate("window.origin") == "null"
    trace.close()
    assert (trace._repr_html_(), repr(trace)[-7:]) == (None, "closed>")
