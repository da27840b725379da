import shutil
import subprocess
import tarfile

import pytest

from motifgraph.report.pages import VIEWER_URL

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=[*QUIET, "--enable-unsafe-swiftshader"])


@pytest.fixture(scope="session")
def viewer_library(tmp_path_factory):
    """The file that the pinned URL names, from its npm package."""
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    package, _, member = VIEWER_URL.partition("/npm/")[2].partition("/")
    folder = tmp_path_factory.mktemp("viewer")
    subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True, capture_output=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        return archive.extractfile(f"package/{member}").read()


@pytest.fixture
def page(browser):
    """A page that must log no error. `remote` lists what it asked the network for; `served` answers."""
    context = browser.new_context(viewport={"width": 1300, "height": 900})
    page = context.new_page()
    page.remote, page.served, page.errors = [], {}, []

    def answer(route):
        page.remote.append(route.request.url)
        if route.request.url in page.served:
            headers = {"Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript"}
            route.fulfill(body=page.served[route.request.url], headers=headers)
        else:
            route.abort()

    context.route(lambda url: not url.startswith(("file:", "data:", "blob:")), answer)
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    yield page
    context.close()
    assert page.errors == []
