"""Real nodes, each in a process of its own, and a client that talks to them over DDS."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

from avlen_ros.srv import ResetEpisode
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from avlen_ros.bringup import SimOptions, sim_nodes
from avlen_ros.client import SoundFinder
from avlen_ros.discovery import simulation_variables
from avlen_ros.tools.supervisor import command_of

PATIENCE = 180
"""Seconds. A cold machine compiles the kernels first."""
AVLEN = [sys.executable, "-m", "avlen_core.cli"]
_numbers = itertools.count()


def fresh_namespace():
    return f"test_{os.getpid()}_{next(_numbers)}"


def processes_in(namespace):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if f"__ns:=/{namespace}\0".encode() in path.read_bytes():
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


class Graph:
    """A bridge and an agent, with no oracle until one is started."""

    def __init__(self, **options):
        self.namespace = fresh_namespace()
        plans = sim_nodes(SimOptions(episodes=0, namespace=self.namespace, **options))
        self._commands = {plan.executable: command_of(plan) for plan in plans}
        self._commands["operator"] = [*AVLEN, "ros", "operator", "--namespace", self.namespace]
        self.processes, self._clients = {}, {}
        self.client = SoundFinder(self.namespace)
        self.start("sim_bridge")
        self.start("agent")

    def start(self, name, *ros_arguments, **popen):
        command = [*self._commands[name], *ros_arguments]
        environment = os.environ | simulation_variables(os.environ)
        self.processes[name] = subprocess.Popen(command, env=environment, text=True, **popen)
        return self.processes[name]

    def stop(self, name):
        with self.processes.pop(name) as process:
            process.terminate()
            return process.wait(PATIENCE)

    def close(self):
        self.client.destroy_node()
        for process in self.processes.values():
            with process:
                process.terminate()

    def wait_until(self, condition):
        assert self.client.wait_until(condition, PATIENCE)

    def call(self, kind, service, **request):
        if service not in self._clients:
            self._clients[service] = self.client.create_client(kind, service)
        client = self._clients[service]
        self.wait_until(client.service_is_ready)
        future = client.call_async(kind.Request(**request))
        self.wait_until(future.done)
        return future.result()

    def set(self, node, **values):
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        response = self.call(SetParameters, f"{node}/set_parameters", parameters=parameters)
        return all(result.successful for result in response.results)

    def transition(self, number):
        request = ChangeState.Request()
        request.transition.id = number
        return self.call(ChangeState, "agent/change_state", transition=request.transition).success

    def begin(self, index=0, **goal):
        """Reset the simulator to an episode, and send the goal that the benchmark would."""
        episode = self.call(ResetEpisode, "truth/reset", index=index)
        return self.client.start(PATIENCE, seed=episode.seed, since=episode.since, **goal)

    def result(self, call):
        return self.client.result(call, PATIENCE)

    def wait_for_feedback(self, condition):
        self.wait_until(lambda: self.client.feedback and condition(self.client.feedback))
