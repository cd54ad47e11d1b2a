"""Opens a report's page in headless Chromium. As a script, it times a page of 5,000 tensors."""

import html
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import grid, model_of, qconv, save_pair

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")

# Runs after the page's own script, and leaves its answer where --dump-dom shows it.
PROBE = """<script>
const one = (selector) => document.querySelector(selector);
const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
const search = (section, words) => {
  one(`#${section} input`).value = words;
  one(`#${section} input`).dispatchEvent(new Event("input"));
  return texts(`#${section} tbody tr`);
};
document.body.dataset.answer = JSON.stringify(EXPRESSION);
</script></body>"""


def evaluate(page, expression):
    probed = page.with_name("probed.html")
    probed.write_text(page.read_text().replace("</body>", PROBE.replace("EXPRESSION", expression)))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--enable-logging=stderr", f"--user-data-dir={page.parent / 'profile'}"]
    command = [CHROMIUM, *flags, "--dump-dom", probed.as_uri()]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ":CONSOLE" not in process.stderr, process.stderr
    return json.loads(html.unescape(re.search(r'<body data-answer="(.*?)"', process.stdout)[1]))


def large_page(folder, count=5000):
    nodes = " ".join(f"t{i + 1} = Neg(t{i})" for i in range(count - 1))
    model = model_of(f"g (float[16] t0) => (float[16] t{count - 1}) {{ {nodes} }}")
    files = save_pair(folder, model, {f"t{i}": grid(-3, 3 + i % 7) for i in range(count)})
    process = qconv(*files, "--out", folder / "fixed.onnx", "--report", folder / "large.html")
    assert process.returncode == 0, process.stderr
    return folder / "large.html"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        laid_out = "(document.body.offsetHeight, performance.now())"
        print(f"{evaluate(large_page(Path(scratch)), laid_out):.0f} ms from navigation to layout")
