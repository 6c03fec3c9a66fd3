"""Headless Chromium, for pages in a folder."""

import base64
import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1280,900"]


def program(name):
    path = shutil.which(name)
    if path is None:
        raise FileNotFoundError(f"{name} is not on PATH; `tools/dev deps` installs it")
    return path


class Browser(webdriver.Chrome):
    def __init__(self, folder):
        """Keeps its profile and its downloads in `folder`."""
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        for flag in [*FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}"]:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(folder)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        options.ignore_local_proxy_environment_variables()
        super().__init__(service=Service(program("chromedriver")), options=options)
        self.get("about:blank")
        self.requests()

    def requests(self):
        """The addresses that pages have asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return {url for url in urls if not url.startswith(("data:", "blob:", "chrome:"))}

    def console(self):
        """What has been logged since the last call."""
        return [entry["message"] for entry in self.get_log("browser")]

    def emulate(self, width, theme):
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                             {"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": False})
        self.execute_cdp_cmd("Emulation.setEmulatedMedia",
                             {"features": [{"name": "prefers-color-scheme", "value": theme}]})

    def await_frame(self):
        self.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def picture_of(self, element):
        """As PNG. The element is moved to the window's corner, where it lies on whole pixels and under nothing."""
        size = self.execute_script("""scrollTo(0, 0);
            arguments[0].style = "position: fixed; left: 0; top: 0; z-index: 9";
            const {width, height} = arguments[0].getBoundingClientRect();
            return {width, height};""", element)
        clip = {"x": 0, "y": 0, "scale": 1, **size}
        return base64.b64decode(self.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})["data"])

    def one(self, selector):
        return self.find_element("css selector", selector)

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def texts(self, selector):
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)", selector)

    def texts_in_sight(self, selector):
        """Of the elements whose middles are on the screen, with nothing over them."""
        return self.execute_script("""return [...document.querySelectorAll(arguments[0])].filter((element) => {
            const {x, y, width, height} = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }).map((element) => element.textContent)""", selector)

    def press(self, keys):
        webdriver.ActionChains(self).send_keys(keys).perform()

    def scroll_to(self, element):
        self.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)

    def click(self, element):
        self.scroll_to(element)
        element.click()

    def click_button(self, label):
        self.click(self.find_element("xpath", f"//button[text()='{label}']"))
