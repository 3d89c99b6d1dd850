"""Prints what becomes of pages and feeds with paths inside the output folder, or outside it."""

import logging
import os
import shutil
import sys
from pathlib import Path

from jinja2 import Template
from pelican.contents import Page
from pelican.writers import Writer
from probing import settings, show

SITE = "/tmp/site"
NAMES = {
    "outside": [
        *("../output-old/a.html", "../output2/a.html", "../output.html", "sub/../../outputs/a.html"),
        *(f"{SITE}/output-old/a.html", "../elsewhere/a.html", f"{SITE}/a.html"),
    ],
    "inside": [
        *("a.html", "sub/a.html", "sub/../a.html", "../output/a.html", f"{SITE}/output/a.html"),
        *("..a.html", "..sub/a.html", "output-old/a.html", "linked/a.html"),
    ],
}


def written(action):
    shutil.rmtree(SITE, ignore_errors=True)
    os.makedirs(f"{SITE}/output")
    os.makedirs(f"{SITE}/store")
    os.symlink(f"{SITE}/store", f"{SITE}/output/linked")
    os.chdir(SITE)
    try:
        action()
        ending = "done"
    except RuntimeError:
        ending = "refused"
    files = (Path(folder, name) for folder, _, names in os.walk(SITE) for name in names)
    return ending, sorted(map(str, files))


def valid(output, name):
    return Page("", {"title": "A title", "save_as": name}, settings(OUTPUT_PATH=output)).is_valid()


def page(output, name):
    writer = Writer(output, settings(OUTPUT_PATH=output))
    return written(lambda: writer.write_file(name, Template("Text"), {"localsiteurl": ""}))


def feed(output, name):
    own = settings(OUTPUT_PATH=output, FEED_DOMAIN="https://example.com")
    return written(lambda: Writer(output, own).write_feed([], own, name))


logging.disable()
for output in (f"{SITE}/output", f"{SITE}/output/", "output"):
    for name in NAMES[sys.argv[1]]:
        for probe in (page, feed, valid):
            show(probe, output, name)
if sys.argv[1] == "inside":
    show(page, "/", f"{SITE}/output/a.html")
    show(valid, f"{SITE}/output", "")
