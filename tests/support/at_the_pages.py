"""One person in a real browser, for tests that walk through the site."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.support.waiting import wait_for
from tests.support.site import PASSWORD


class Browser:
    """One person at the pages. It checks each new page that it is asked to look at."""

    def __init__(self, page, address, folder):
        self.page, self.address, self.folder = page, address, folder

    def go(self, path):
        self.page.goto(path if path.startswith("http") else self.address + path)

    def follow(self, text):
        self.page.get_by_role("link", name=text, exact=True).first.click()

    def send(self, button, **fields):
        form = self.page.locator("form").filter(has=self.page.get_by_role("button", name=button, exact=True))
        for name, value in fields.items():
            field = form.locator(f"[name={name}]")
            if value is True:
                field.check()
            elif field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(value)
            elif field.get_attribute("type") == "file":
                field.set_input_files(value)
            else:
                field.fill(value)
        with self.page.expect_navigation():
            form.get_by_role("button", name=button, exact=True).click()

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def look(self, name):
        self.page.set_viewport_size({"width": 390, "height": 800})
        wait_for(lambda: self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} to fit")
        self.page.set_viewport_size({"width": 1280, "height": 800})
        assert Axe().run(self.page).response["violations"] == [], name

    def become(self, link):
        self.page.context.clear_cookies()
        self.go(link)
        self.send("Set the password", password=PASSWORD)

    def log_in(self, name):
        self.page.context.clear_cookies()
        self.go("/login")
        self.send("Log in", name=name, password=PASSWORD)
        self.go("/contests/ai")

    def register(self, name):
        self.page.context.clear_cookies()
        self.go("/register")
        self.send("Register", name=name, password=PASSWORD)
        self.go("/contests/ai")

    def upload(self, file):
        self.follow("Submit")
        self.send("Upload", file=file)
        self.sees("This version is active")

    def download(self, link):
        with self.page.expect_download() as download:
            self.follow(link)
        download.value.save_as(path := self.folder / download.value.suggested_filename)
        return path
