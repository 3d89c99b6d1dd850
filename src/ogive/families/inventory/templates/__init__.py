"""Every question template. A tier is a way of reaching an answer, so each domain has all the tiers."""

from ogive.families.inventory.templates import changelog, circuits, dcim, ipam, power, tenancy, virtualization
from ogive.families.inventory.templates.template import Template

__all__ = ["TEMPLATES", "Template", "recognise"]

TEMPLATES = tuple(
    template
    for module in (dcim, ipam, virtualization, tenancy, circuits, power, changelog)
    for template in module.asks.templates
)


def recognise(question: str) -> tuple[Template, dict[str, str]] | None:
    for template in TEMPLATES:
        if (values := template.read(question)) is not None:
            return template, values
    return None
