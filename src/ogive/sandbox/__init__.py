"""Isolation for a player's commands."""

from ogive.sandbox.choose_backend import compile_c, describe, open_sandbox
from ogive.sandbox.doctor_checks import check_machine
from ogive.sandbox.process import Process
from ogive.sandbox.results import Activity, Collected, CommandResult, Completed, Stop, Trace
from ogive.sandbox.sandbox import CarryOut, Inhabitable, Sandbox
from ogive.sandbox.spec import MB, WORKSPACE, File, Files, Quota, SandboxSpec, Service, Symlink, answering

__all__ = [
    "MB",
    "WORKSPACE",
    "Activity",
    "CarryOut",
    "Collected",
    "CommandResult",
    "Completed",
    "File",
    "Files",
    "Inhabitable",
    "Process",
    "Quota",
    "Sandbox",
    "SandboxSpec",
    "Service",
    "Stop",
    "Symlink",
    "Trace",
    "answering",
    "check_machine",
    "compile_c",
    "describe",
    "open_sandbox",
]
