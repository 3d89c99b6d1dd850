"""What each level of the dial means."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    # The switches in service. Their networks' proportions need multiples of 6.
    mesh_switches: int
    balanced_switches: int | None  # Those of a balanced mesh, at levels where windows are planned on one.
    fabric_switches: int  # Beside twice as many servers.
    route_links: int  # The length of the longest route that is counted.
    failures: int  # Of each kind that strikes single devices.
    rack_size: int
    lost_racks: int  # To each kind of failure that strikes racks.
    offers_none: bool  # Only where a player can prove it by hand. Higher up, a guess of none would pass.


_MESH_SWITCHES = (12, 18, 24, 30, 42, 54, 72, 96, 126, 162, 210, 270)
_BALANCED_SWITCHES = (None, None, None, 30, 42, 54, 72, 96, 120, 156, 198, 240)
_FABRIC_SWITCHES = (6, 12, 18, 24, 30, 36, 42, 48, 60, 72, 84, 96)
_ROUTE_LINKS = (3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 11, 12)
MAX_LEVEL = len(_MESH_SWITCHES)


def scale_of(level: int) -> Scale:
    return Scale(
        mesh_switches=_MESH_SWITCHES[level - 1],
        balanced_switches=_BALANCED_SWITCHES[level - 1],
        fabric_switches=_FABRIC_SWITCHES[level - 1],
        route_links=_ROUTE_LINKS[level - 1],
        failures=2 + level // 3,
        rack_size=2 + level // 2,
        lost_racks=1 + level // 8,
        offers_none=level <= 3,
    )
