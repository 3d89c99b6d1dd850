"""The questions that are asked about the network in service."""

from ogive.families.inventory.outages.tasks.alarms import Alarms
from ogive.families.inventory.outages.tasks.routes import Routes
from ogive.families.inventory.outages.tasks.task import Task
from ogive.families.inventory.outages.tasks.windows import Windows

TASKS: dict[str, Task] = {task.name: task for task in (Routes(), Windows(), Alarms())}
