"""Where an agent's packages and folders are, inside a sandbox. None of them is on the PATH."""

PACKAGES = "/opt/agent"
FOLDER = "/opt/agent-folder"
PYTHON = f"{PACKAGES}/bin/python"
# Families ignore folders whose names start with a dot.
HOME = "/tmp/.agent"
PORT = 47_100
