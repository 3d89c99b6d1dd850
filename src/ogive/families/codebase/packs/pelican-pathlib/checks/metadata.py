"""Prints what Pelican makes of files at awkward paths."""

import logging
import os

from pelican.readers import Readers, find_empty_alt, parse_path_metadata, path_metadata
from probing import settings, show, write

SITE = "/tmp/site"
PAGE = "<html><head><title>A title</title></head><body>Text</body></html>"
EXTRA = {"blog": {"mood": "blog"}, "blog/deep/": {"depth": "deep"}, "top.html": {"mood": "top"}}
FILES = [
    "top.html",
    "blog/a.html",
    "blog2/b.html",
    "blog/deep/c.2.html",
    "blog/.d.html",
    "../outside/e.html",
]


def read(base, path):
    own = settings(
        PATH=base,
        EXTRA_PATH_METADATA=EXTRA,
        FILENAME_METADATA="(?P<stem>.*)",
        PATH_METADATA="(?P<where>.*)",
        USE_FOLDER_AS_CATEGORY=True,
        DEFAULT_DATE="fs",
    )
    page = Readers(own).read_file(base_path=base, path=path)
    metadata = {name: str(value) for name, value in sorted(page.metadata.items())}
    return page.source_path, page.relative_source_path, metadata


def extra(key, path):
    return path_metadata(path, path, settings(EXTRA_PATH_METADATA={key: {"matched": True}}))


def parsed(path):
    own = settings(FILENAME_METADATA="(?P<stem>.*)", USE_FOLDER_AS_CATEGORY=True)
    return sorted(parse_path_metadata(path, own).items())


def warned(source):
    records = []
    logger = logging.getLogger("pelican.readers")
    logger.filters = [records.append]
    find_empty_alt(f'<img src="{source}" alt="">', "page.html")
    return [record.getMessage() for record in records]


for name in FILES:
    write(f"{SITE}/content/{name}", PAGE)
    os.utime(f"{SITE}/content/{name}", (10**9, 10**9))
os.symlink(f"{SITE}/outside/e.html", f"{SITE}/content/blog/linked.html")
os.symlink(f"{SITE}/outside", f"{SITE}/content/shelf")
os.symlink(f"{SITE}/content", f"{SITE}/alias")
os.chdir(SITE)

ROUNDABOUT = ["./blog/a.html", "blog/../top.html", "shelf/../top.html", f"{SITE}/content/blog/a.html"]
for base in (f"{SITE}/content", "content", "content/", "outside/../content", f"{SITE}/alias"):
    for name in [*FILES, "blog/linked.html", "shelf/e.html", *ROUNDABOUT]:
        show(read, base, name)
for key in ("blog", "blog/", "blog/a.md", "blog/a", ""):
    for name in ("blog/a.md", "blog2/a.md", "blog.md", "blog/a/b.md"):
        show(extra, key, name)
for name in ("a.md", "x/y/a.b.md", "x/.hidden", "x/plain", "../a.md"):
    show(parsed, name)
for source in ("a.png", "images/a.png", "https://example.com/images/a.png?size=2"):
    show(warned, source)
