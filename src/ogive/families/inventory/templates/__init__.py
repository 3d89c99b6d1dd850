"""Every question template. A tier is a way of reaching an answer, so each domain has all the tiers."""

from dataclasses import replace

from ogive.families.inventory.templates import changelog, circuits, dcim, ipam, power, tenancy, virtualization
from ogive.families.inventory.templates.template import Template
from ogive.families.inventory.templates.version1 import WORDINGS

__all__ = ["TEMPLATES", "Template", "as_in_version1", "recognise"]

TEMPLATES = tuple(
    template
    for module in (dcim, ipam, virtualization, tenancy, circuits, power, changelog)
    for template in module.domain.templates
)
_VERSION1 = {it.name: replace(it, wording=WORDINGS[it.name]) for it in TEMPLATES if it.name in WORDINGS}


def recognise(question: str) -> tuple[Template, dict[str, str]] | None:
    """The template that a question was written from, with the values in its blanks."""
    for template in (*TEMPLATES, *_VERSION1.values()):
        values = template.parse(question)
        if values is not None:
            return template, values
    return None


def as_in_version1(question: str) -> str:
    """A generated question, in the words of version 1."""
    template, values = recognise(question) or (None, {})
    return _VERSION1[template.name].fill(values) if template and template.name in _VERSION1 else question
