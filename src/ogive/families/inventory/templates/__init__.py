"""Every question template. A tier is a way of reaching an answer, so each domain has all the tiers."""

from ogive.families.inventory.templates import changelog, circuits, dcim, ipam, power, tenancy, virtualization
from ogive.families.inventory.templates.template import Template

__all__ = ["TEMPLATES", "Template", "recognise"]

TEMPLATES = tuple(
    template
    for module in (dcim, ipam, virtualization, tenancy, circuits, power, changelog)
    for template in module.domain.templates
)


def recognise(question: str) -> tuple[Template, dict[str, str]] | None:
    """The template that a question was written from, with the values in its blanks."""
    for template in TEMPLATES:
        values = template.parse(question)
        if values is not None:
            return template, values
    return None
