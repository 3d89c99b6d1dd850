"""Isolation for a player's commands."""

from ogive.sandbox.box import CarryOut, Inhabitable, Sandbox
from ogive.sandbox.checks import check_machine
from ogive.sandbox.opening import compile_c, describe, open_sandbox
from ogive.sandbox.process import Process
from ogive.sandbox.results import Activity, Collected, Completed, Result, Stop, Trace
from ogive.sandbox.spec import MB, WORKSPACE, File, Files, Link, Quota, Service, Spec, answering

__all__ = [
    "MB",
    "WORKSPACE",
    "Activity",
    "CarryOut",
    "Collected",
    "Completed",
    "File",
    "Files",
    "Inhabitable",
    "Link",
    "Process",
    "Quota",
    "Result",
    "Sandbox",
    "Service",
    "Spec",
    "Stop",
    "Trace",
    "answering",
    "check_machine",
    "compile_c",
    "describe",
    "open_sandbox",
]
