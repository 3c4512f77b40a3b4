"""A table whose truth is known, and ways to read a page, with and without a browser."""

import html
import json
import re

import numpy as np
import pandas as pd

import surrobench as sb

T, LOAD, RIBS, MATERIAL, IDLE = "a b", "2x", "int", "</script><i>", "*/ {{ 7 }}"
STRESS, MASS = "=A1", "长度"
LEVELS = ["Al", "<b>Ti", "__proto__"]
QUICK = {"folds": 3, "jobs": 1}


def bracket(count=90):
    """The solver fails where the load is over 1.8."""
    rng = np.random.default_rng(0)
    t, load, idle = (sb.sample("lhs", count, dim=3, seed=0) * [3, 1, 1] + [1, 1, 0]).T
    ribs, kind = rng.integers(2, 7, count), rng.integers(3, size=count)
    runs = pd.DataFrame(
        {T: t, LOAD: load, RIBS: ribs, MATERIAL: np.array(LEVELS)[kind], IDLE: idle}
    )
    runs[STRESS] = np.where(load > 1.8, np.nan, 300 * load / t + 2 * np.sin(7 * t))
    runs[MASS] = np.where(load > 1.8, np.nan, t * (1 + kind) + 0.2 * ribs)
    return runs


def text_of(path, section=None):
    page = re.sub("<(svg|style|script).*?</\\1>", "", path.read_text(), flags=re.DOTALL)
    if section:
        page = re.search(f'<section id="{section}".*?</section>', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def data_of(path):
    return json.loads(re.search('id="data">(.*?)</script>', path.read_text())[1])


class Viewer:
    """A page in the browser, with all that it has asked for and complained of."""

    def __init__(self, browser, path):
        self.page, self.requests, self.complaints = browser.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("pageerror", lambda error: self.complaints.append(error.message))
        self.page.goto(address := path.as_uri())
        self.address, self.names = address, [own["name"] for own in data_of(path)["inputs"]]
        self.settle()

    def settle(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def close(self):
        self.settle()
        self.page.close()
        assert [x for x in self.requests if not x.startswith("data:")] == [self.address]
        assert self.complaints == []

    def control(self, name):
        return self.page.locator(f"#input-{self.names.index(name)}")

    def type(self, name, value):
        box = self.page.locator(f"[data-input='{self.names.index(name)}'] [type=number]")
        box.fill(str(value))
        box.press("Enter")

    def design(self):
        """As the boxes show it."""
        cards = (self.page.locator(f"[data-input='{at}']") for at in range(len(self.names)))
        values = [
            card.locator("option:checked").inner_text()
            if card.locator("select").count()
            else float(card.locator("[type=number]").input_value())
            for card in cards
        ]
        return pd.DataFrame([values], columns=self.names)

    def readings(self):
        """For each output: its number as shown and as computed, and half its band's width."""
        self.settle()
        read = "all => all.map(x => [x.textContent, x.dataset.value, x.dataset.reach].map(Number))"
        return np.array(self.page.locator(".reading output").evaluate_all(read))

    def standing(self):
        self.settle()
        return self.page.inner_text("#standing")
