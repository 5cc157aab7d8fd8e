#!/usr/bin/env python3
"""Opens local pages in headless Chromium, and prints what is wrong with them.

Usage: check_pages.py [--shots FOLDER] PAGE...

It speaks the DevTools protocol over a pipe, so that no port is opened. $CHROMIUM names the browser.
"""

import argparse
import base64
import fcntl
import json
import os
import pathlib
import re
import shutil
import signal
import subprocess
import sys
import tempfile

# A name, the width in pixels, the medium and the colour scheme.
VIEWS = [
    ("phone", 375, "screen", "light"),
    ("desk", 1280, "screen", "light"),
    ("dark", 1280, "screen", "dark"),
    ("print", 718, "print", "dark"),
]
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
COMPLAINTS = ("Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown")
INSPECT = (pathlib.Path(__file__).parent / "inspect_page.js").read_text()
REMOVE_AFTER_SUMMARY = "document.querySelectorAll('.after-summary, .after-summary ~ *').forEach(e => e.remove()), 0"
IS_DARK = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128"


class Browser:
    def __init__(self, profile):
        its_input, self.commands = os.pipe()
        answers, its_output = os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (its_input, its_output)]
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [program, *FLAGS, *as_root, f"--user-data-dir={profile}", "about:blank"],
            preexec_fn=lambda: [os.dup2(end, 3 + i) for i, end in enumerate(ends)],
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for end in (its_input, its_output, *ends):
            os.close(end)
        self.answers = answers
        self.unread = b""
        self.events = []
        self.count = 0
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.answers, 1 << 20)
            if not more:
                sys.exit("the browser ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.count += 1
        command = {"id": self.count, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        if "error" in message:
            sys.exit(f"{method}: {message['error']}")
        return message["result"]

    def evaluate(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"]["value"]

    def load(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.receive()

    def close(self):
        """It exits when its pipe closes."""
        os.close(self.commands)
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()


def check_view(browser, page, view, shots):
    name, width, medium, scheme = view
    browser.call(
        "Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False
    )
    browser.call(
        "Emulation.setEmulatedMedia",
        media=medium,
        features=[{"name": "prefers-color-scheme", "value": scheme}],
    )
    found = browser.evaluate(INSPECT)
    faults = found["faults"] + ([] if found["labels"] else ["there is no text"])
    if page.suffix == ".html" and browser.evaluate(IS_DARK) != (name == "dark"):
        faults.append("the background is wrong")
    if shots:
        clip = {"x": 0, "y": 0, "width": width, "height": found["height"], "scale": 1}
        shot = browser.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        (shots / f"{page.name}-{name}.png").write_bytes(base64.b64decode(shot["data"]))
    return [f"{name}: {fault}" for fault in faults]


def count_sheets(browser, path):
    browser.call("Emulation.setEmulatedMedia", media="print")
    pdf = base64.b64decode(browser.call("Page.printToPDF", preferCSSPageSize=True)["data"])
    if path:
        path.write_bytes(pdf)
    return len(re.findall(rb"/Type\s*/Page\b", pdf))


def check_summary(browser, page, shots):
    """A page that begins with a summary prints that on one sheet, and the rest on others."""
    if not browser.evaluate("document.querySelectorAll('.after-summary').length"):
        return []
    whole = count_sheets(browser, shots and shots / f"{page.name}.pdf")
    browser.evaluate(REMOVE_AFTER_SUMMARY)
    summary = count_sheets(browser, None)
    return [] if summary == 1 < whole else [f"the summary prints on {summary} of {whole} sheets"]


def check_page(browser, page, shots):
    url = page.resolve().as_uri()
    browser.load(url)
    views = VIEWS if page.suffix == ".html" else VIEWS[1:2]
    faults = [fault for view in views for fault in check_view(browser, page, view, shots)]
    faults += check_summary(browser, page, shots)
    for event in browser.events:
        if event["method"] in COMPLAINTS:
            faults.append(f"console: {event['params']}")
        if event["method"] == "Network.requestWillBeSent" and event["params"]["request"]["url"] != url:
            faults.append(f"request: {event['params']['request']['url']}")
    return [f"{page.name}: {fault}" for fault in faults]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shots", type=pathlib.Path, help="save screenshots here")
    parser.add_argument("pages", type=pathlib.Path, nargs="+")
    arguments = parser.parse_args()
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("the browser did not answer"))
    signal.alarm(300)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            faults = [f for page in arguments.pages for f in check_page(browser, page, arguments.shots)]
        finally:
            browser.close()
    print(*faults, f"{len(arguments.pages)} pages, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
