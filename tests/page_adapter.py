"""The page's adapter, driven from outside the browser, so that a test of a translation needs no Pyodide."""

import base64
from functools import partial

from scanedu.display.elements import read
from scanedu.webgpu.page import PageAdapter

BRIDGE = """async ([name, args]) => {
  const given = args.map((arg) => (arg?.bytes === undefined ? arg : Uint8Array.fromBase64(arg.bytes)));
  const result = await (name in PageAdapter.prototype ? gpu[name](...given) : gpu[name]);
  return result instanceof Uint8Array ? { bytes: result.toBase64() } : result;
}"""


class Bytes(bytes):
    def assign_to(self, target):
        target[:] = self


class Half:
    """Stands where Pyodide's proxy of the browser's half would. A call is made when it is waited for."""

    def __init__(self, page):
        self.page, self.freed = page, []

    facts = property(lambda self: self.call("facts"))
    isLost = property(lambda self: self.call("isLost"))

    def call(self, name, *args):
        while self.freed:
            self.page.evaluate(BRIDGE, ["free", [self.freed.pop()]])
        result = self.page.evaluate(BRIDGE, [name, list(args)])
        return Bytes(base64.b64decode(result["bytes"])) if isinstance(result, dict) else result

    def free(self, buffer):
        self.freed.append(buffer)

    def __getattr__(self, name):
        return lambda *args: partial(self.call, name, *args)


def in_page(page, folder):
    path = folder / "adapter.html"
    scripts = read("webgpu/adapter.js") + read("webgpu/page.js")
    path.write_text(f"<meta charset=utf-8><script>{scripts}</script>", encoding="utf-8")
    page.goto(path.as_uri())
    page.evaluate("async () => { window.gpu = await PageAdapter.open(); }")
    return PageAdapter(Half(page), lambda call: call(), lambda data: {"bytes": base64.b64encode(data).decode()})
