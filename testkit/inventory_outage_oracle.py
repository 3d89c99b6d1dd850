"""Checks an `inventory-estate` key from the prompt and the stored history, with none of the family's code."""

import re
from collections import Counter, defaultdict

from scipy.optimize import LinearConstraint, milp


class OutageOracle:
    def __init__(self, case):
        self.prompt = case.brief.prompt
        # Each object as it was created, and as it stands.
        self.first, self.now = defaultdict(dict), defaultdict(dict)
        for event in case.world["history"]:
            kind = event["kind"].partition(".")[2]
            self.first[kind].setdefault(event["id"], event["data"])
            self.now[kind][event["id"]] = self.now[kind].get(event["id"], {}) | event["data"]
        self.devices = {it["name"]: it for number, it in self.now["device"].items() if self._serves(number)}
        self.linked = {name: set() for name in self.devices}
        for cable in self.now["cable"].values():
            a, b = (self._device_at(cable[f"{side}_terminations"]) for side in "ab")
            counts = cable["status"] == "connected" or "status is connected" not in self.prompt
            if counts and a in self.devices and b in self.devices:
                self.linked[a].add(b)
                self.linked[b].add(a)

    def _named(self, words):
        return re.findall(r"[\w-]+", "".join(re.findall(f"{words}: (.*)", self.prompt)))

    def _serves(self, number):
        device = self.now["device"][number]
        rack = self.first["device"][number]["rack"] if "change log" in self.prompt else device["rack"]
        powered = any(
            feed["rack"] == rack
            and feed["status"] == "active"
            and self.now["powerpanel"][feed["power_panel"]]["name"] not in self._named("panels have failed")
            for feed in self.now["powerfeed"].values()
        )
        return (
            device["name"] not in self._named("just failed")
            and (device["status"] == "active" or "status is not active" not in self.prompt)
            and self.now["rack"][rack]["name"] not in self._named("shut down")
            and (powered or "power feed" not in self.prompt)
        )

    def _device_at(self, ends):
        return self.now["device"][self.now["interface"][ends[0]["object_id"]]["device"]]["name"]

    def accepts(self, answer):
        routes = re.search(r"at most (\d+) links lead from device (\w+) to device (\w+)", self.prompt)
        if routes:
            return answer == str(self._routes(int(routes[1]), routes[2], routes[3]))
        if "maintenance windows" in self.prompt:
            return answer != "none" and self._is_plan(answer)
        return not self._has_explanation() if answer == "none" else self._explains(set(answer.split(", ")))

    def _routes(self, limit, start, end):
        """Joins each route's two halves, which meet at its middle device."""
        outward, inward = self._paths(start, (limit + 1) // 2), self._paths(end, limit // 2)
        return sum(
            len(one & other) == 1
            for (length, middle), halves in outward.items()
            for rest in (length - 1, length)
            for other in inward.get((rest, middle), ())
            for one in halves
        )

    def _paths(self, origin, limit):
        found, paths = defaultdict(list), [(origin,)]
        for path in paths:
            found[len(path) - 1, path[-1]].append(set(path))
            if len(path) <= limit:
                paths.extend((*path, there) for there in self.linked[path[-1]] if there not in path)
        return found

    def _is_plan(self, answer):
        plan = dict(entry.split("=") for entry in answer.split(", "))
        if plan.keys() != self.devices.keys() or not set(plan.values()) <= set("123"):
            return False
        return all(plan[a] != plan[b] for a in self.linked for b in self.linked[a])

    def _alarms(self):
        roles = self.now["devicerole"]
        switches = (it for it in self.devices.values() if roles[it["role"]]["name"] == "Switch")
        return {it["name"]: int(it["description"].split()[-1]) for it in switches}

    def _explains(self, faulty):
        alarms = self._alarms()
        if not faulty <= self.devices.keys() - alarms.keys():
            return False
        return Counter(switch for server in faulty for switch in self.linked[server]) == alarms

    def _has_explanation(self):
        alarms = self._alarms()
        servers = sorted(self.devices.keys() - alarms.keys())
        matrix = [[server in self.linked[switch] for server in servers] for switch in alarms]
        counts = list(alarms.values())
        equations = LinearConstraint(matrix, counts, counts)
        found = milp([0] * len(servers), constraints=equations, integrality=1, bounds=(0, 1))
        assert found.status in (0, 2), found.message  # Solved, or proved infeasible.
        return found.success
