"""Headless Chromium, for pages in a folder."""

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

    def one(self, selector):
        return self.find_element("css selector", selector)

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def texts(self, selector):
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)", selector)

    def press(self, keys):
        webdriver.ActionChains(self).send_keys(keys).perform()

    def click(self, element):
        self.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def click_button(self, label):
        self.click(self.find_element("xpath", f"//button[text()='{label}']"))
