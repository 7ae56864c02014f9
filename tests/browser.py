"""Starting the real dashboard on loopback, and driving it in Chromium. The benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import TimeoutError, expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# On a busy machine the server may take a while even to say that it has started.
WATCH_SOCKET = """
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        window.answerDue = performance.now() + 5000;
        this.addEventListener('message', () => window.answerDue = 0, {once: true});
        send.call(this, data);
    };
"""
expect.set_options(timeout=30_000)


def find_chromium():
    names = [os.environ.get("PMH_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome", "chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until_healthy(url, process, seconds=180):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and process.poll() is None:
        try:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"{url}/_stcore/health", timeout=2
            ).close()
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError("The server did not start")


@contextmanager
def serve(folder, command=None, path="", port=None, **environment):
    """Yields the address and the process. Its log, home and temporary files go into the folder."""
    port, folder = port or free_port(), Path(folder)
    command = command or [sys.executable, "-m", "pmh_core"]
    environment = (
        os.environ
        | {"TMPDIR": str(folder), "HOME": str(folder), "PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
        | environment
    )
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen(
            [part.format(port=port, python=sys.executable, app=ROOT / "app.py") for part in command],
            cwd=folder,
            env=environment,
            stdout=log,
            stderr=log,
        )
    try:
        wait_until_healthy(url := f"http://127.0.0.1:{port}{path}", process)
        yield url, process
    finally:
        with suppress(psutil.NoSuchProcess):
            for started in [*psutil.Process(process.pid).children(recursive=True), process]:
                started.kill()
        process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        yield browser
        browser.close()


class Visitor:
    QUIET_SECONDS = 0.3

    def __init__(self, browser, url, width=1366, height=768, **options):
        self.url = url
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.context.add_init_script(WATCH_SOCKET)
        self.page = self.context.new_page()
        self.page.set_default_timeout(30_000)
        self.requests = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")

    def settle(self):
        """Until no script has run for a moment."""
        self.page.wait_for_function(
            """quiet => {
                const app = document.querySelector('[data-testid=stApp]');
                const busy = app?.dataset.testScriptState !== 'notRunning' || !document.querySelector('h1')
                    || document.querySelector('[data-testid=stSkeleton]') || performance.now() < window.answerDue;
                if (busy || !window.quietSince) window.quietSince = performance.now();
                return performance.now() - window.quietSince > 1000 * quiet && !(window.quietSince = 0);
            }""",
            arg=self.QUIET_SECONDS,
            timeout=300_000,
        )
        return self

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        return self.settle()

    def go(self, title):
        self.sidebar.get_by_role("link", name=title).first.click()
        return self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def tab(self, name):
        return self.click(name, "tab")

    def tick(self, text, last=False):
        self.main.get_by_text(text, exact=True).nth(-1 if last else 0).click()
        return self.settle()

    def field(self, label):
        return self.page.locator("input, textarea").and_(self.page.get_by_label(label, exact=True)).first

    def type(self, label, text, nth=0):
        box = self.page.locator("input, textarea").and_(self.page.get_by_label(label, exact=True)).nth(nth)
        box.fill(str(text))
        box.blur()
        return self.settle()

    def choose(self, label, option):
        for attempts_left in (2, 1, 0):  # a redraw can close the list
            self.page.get_by_role("combobox", name=label, exact=True).first.click()
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.type(option)
            with suppress(*[TimeoutError] * attempts_left):
                self.page.get_by_role("option", name=option).first.click(timeout=5000)
                break
            self.page.keyboard.press("Tab")
        self.settle()
        if self.page.get_by_role("listbox").is_visible():  # a list of several choices stays open
            self.page.keyboard.press("Tab")
        return self

    def upload(self, path):
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.main.locator("input[type=file]").first.set_input_files(path)
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return Path(started.value.path()).read_bytes()

    def sees(self, text):
        expect(self.main).to_contain_text(text)
        return self

    def metric(self, label, model="published"):
        metric = self.main.locator(f".st-key-headline_{model}").get_by_test_id("stMetric").filter(has_text=label)
        return metric.get_by_test_id("stMetricValue").inner_text()
