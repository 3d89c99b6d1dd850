"""Isolation for a player's commands."""

from ogive.sandbox.choose_backend import compile_c, describe, open_sandbox
from ogive.sandbox.doctor_checks import check_machine
from ogive.sandbox.process import Process
from ogive.sandbox.results import Activity, Collected, CommandResult, Completed, Stop, Trace
from ogive.sandbox.sandbox import MoveHandler, Sandbox, SandboxedWorld
from ogive.sandbox.spec import MB, WORKSPACE, File, Files, Quota, SandboxSpec, Service, Symlink, line_handler

__all__ = [
    "MB",
    "WORKSPACE",
    "Activity",
    "Collected",
    "CommandResult",
    "Completed",
    "File",
    "Files",
    "MoveHandler",
    "Process",
    "Quota",
    "Sandbox",
    "SandboxSpec",
    "SandboxedWorld",
    "Service",
    "Stop",
    "Symlink",
    "Trace",
    "check_machine",
    "compile_c",
    "describe",
    "line_handler",
    "open_sandbox",
]
