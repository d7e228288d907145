"""Reading a page's forms and commands from its HTML, as a browser would."""

import html
import io
import re
from html.parser import HTMLParser

from werkzeug.datastructures import MultiDict

from tests.support.bots import BIGGEST


class Form:
    def __init__(self, action):
        self.action, self.fields, self.buttons = action, [], {}

    def filled(self, button, **typed):
        """Return what a browser sends when `button` is pressed, after the `typed` values were entered."""
        return [(name, typed.get(name, value)) for name, value in self.fields] + self.buttons[button]


class _FormParser(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path, self.forms, self.form, self.inside = path, [], None, None

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        name, value = found.get("name"), found.get("value") or ""
        if tag == "form" and found.get("method") == "post":
            self.form = Form(found.get("action") or self.path)
            self.forms.append(self.form)
        elif self.form and tag == "input":
            if found.get("type") != "checkbox" or "checked" in found or "required" in found:
                self.form.fields.append((name, value))
        elif self.form and tag in ("select", "textarea"):
            self.form.fields.append((name, ""))
            self.inside, self.has_choice = (tag, found), False
        elif self.form and tag in ("option", "button") and (tag == "button" or self.inside):
            self.inside = tag, found

    def handle_data(self, text):
        if self.form and self.inside and text.strip():
            tag, found = self.inside
            if tag == "button":
                self.form.buttons[text.strip()] = [(found["name"], found.get("value") or "")] if "name" in found else []
            elif tag == "textarea" or not self.has_choice or "selected" in found:
                self.form.fields[-1], self.has_choice = (self.form.fields[-1][0], found.get("value", text)), True

    def handle_endtag(self, tag):
        if tag in ("select", "textarea", "button"):
            self.inside = None
        if tag == "form":
            self.form = None


def forms_in(text, path):
    parser = _FormParser(path)
    parser.feed(text)
    return parser.forms


def form_with(button, text, path):
    return next(form for form in forms_in(text, path) if button in form.buttons)


def send(person, form, button, **typed):
    fields = MultiDict(form.filled(button, **typed))
    if "file" in fields:
        fields["file"] = io.BytesIO(BIGGEST.encode()), "mybot.py"
    if "class_list" in fields:
        fields["class_list"] = io.BytesIO(b"account,name,team\nzed,,red"), "class.csv"
    return person.client.post(form.action, data=fields)


def press(person, page, button, **typed):
    """`page` is a path, or the answer to an earlier form."""
    page = person.get(page) if isinstance(page, str) else page
    return send(person, form_with(button, page.text, page.request.full_path), button, **typed)


def commands_in(text):
    """Return the lines of the page's preformatted blocks that call `arena`."""
    blocks = map(html.unescape, re.findall(r"<pre[^>]*>(.*?)</pre>", text, re.DOTALL))
    return [line for block in blocks for line in block.splitlines() if line.startswith("arena ")]


class _WordsParser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.texts, self.skipped = [], []

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        if tag in ("script", "code", "pre") or "hreflang" in found or found.get("lang") == "en":
            self.skipped.append(tag)
        self.texts += [found[key] for key in ("aria-label", "placeholder", "title", "alt") if found.get(key)]

    def handle_endtag(self, tag):
        if self.skipped[-1:] == [tag]:
            self.skipped.pop()

    def handle_data(self, text):
        if not self.skipped:
            self.texts.append(text)


def latin_words_in(page):
    """Return the words in Latin letters that a reader meets on a page, apart from code and marked English."""
    parser = _WordsParser()
    parser.feed(page)
    return set(re.findall("[A-Za-z]{2,}", " ".join(parser.texts)))
