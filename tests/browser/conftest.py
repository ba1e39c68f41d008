import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.programs import etfast, require_program


@pytest.fixture(scope="session")
def browser():
    require_program("chromium", "chromium")
    with sync_playwright() as playwright:
        # No name resolves, so nothing can leave this machine.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def open_page(browser, tmp_path):
    context, problems = browser.new_context(viewport={"width": 1200, "height": 1000}), []

    def opened(*dumps, command=("html", "-o"), status=0):
        path = tmp_path / "report.html"
        etfast(*command, path, *dumps, status=status)
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "request", lambda request: request.url == path.as_uri() or problems.append(request.url)
        )
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert problems == []
