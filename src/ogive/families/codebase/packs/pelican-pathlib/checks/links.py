"""Prints how Pelican resolves links, attachments and relative paths."""

import logging
import os

from pelican.contents import Page, Static
from probing import settings, show, write

ROOT = "/tmp/site/content"
PAGES = ["top.md", "blog/a.md", "blog/deep/b.md", "../outside/c.md", "shelf/c.md"]
STATIC = ["blog/x.png", "blog/deep/y.png", "blog2/z.png", "w.png", "../outside/v.png"]
LINKS = [
    *("{filename}a.md", "{filename}/top.md", "{filename}../top.md#part", "{filename}./deep/b.md"),
    *("{filename}../../outside/c.md", "{filename}missing.md", "{filename}#part", "{static}x.png"),
    *("{static}../w.png", "{static}/blog2/z.png", "{static}deep/", "{tag}news", "{category}misc"),
    *("{author}me", "{index}"),
]


def page(name, text="", context=None, **changes):
    own = settings(**{"PATH": ROOT, "SLUGIFY_SOURCE": "basename", **changes})
    return Page(text, {"title": "A title"}, own, os.path.abspath(f"{ROOT}/{name}"), context)


def static(name):
    return Static("", {}, settings(PATH=ROOT), os.path.abspath(f"{ROOT}/{name}"))


def located(name, root):
    found = page(name, PATH=root)
    others = [found.get_relative_source_path(other) for other in ("a/../b.md", "../b.md", "a/", "/else/b.md")]
    return found.slug, found.relative_source_path, found.relative_dir, others


def linked(name, site, relative, url):
    urls = {"PAGE_URL": url, "TAG_URL": "tag/{slug}/", "RELATIVE_URLS": relative}
    context = {
        "generated_content": {each: page(each, **urls) for each in PAGES},
        "static_content": {each: static(each) for each in STATIC},
    }
    found = page(name, "".join(f'<a href="{link}">' for link in LINKS), context, **urls)
    return found.get_content(site), sorted(map(repr, found.get_static_links()))


def attached(file, name, save_as):
    found = static(file)
    found.attach_to(page(name, PAGE_SAVE_AS=save_as))
    return found.save_as, found.url


logging.disable()
write("/tmp/site/outside/c.md")
write(f"{ROOT}/top.md")
os.symlink("/tmp/site/outside", f"{ROOT}/shelf")
os.chdir("/tmp/site")

for name in [*PAGES, "blog/v1.2.md", "blog/.hidden"]:
    for root in (ROOT, f"{ROOT}/", "content", "outside/../content"):
        show(located, name, root)
for name in PAGES:
    for url in ("{slug}.html", "posts/{slug}/", "/{slug}/", ""):
        for site, relative in ((".", True), ("../..", True), ("", True), ("https://example.com/a", False)):
            show(linked, name, site, relative, url)
for file in STATIC:
    for name in PAGES:
        for save_as in ("{slug}.html", "posts/{slug}/index.html"):
            show(attached, file, name, save_as)
