import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.programs import require_program


@pytest.fixture(scope="session")
def browser():
    require_program("chromium", "chromium")
    with sync_playwright() as playwright:
        # No name resolves, so nothing can leave this machine.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)
