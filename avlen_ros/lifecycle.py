"""A lifecycle node that starts by itself, unless a lifecycle manager is to start it."""

from __future__ import annotations

from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from avlen_core.errors import UserError
from avlen_ros.running import declare


class ManagedNode(LifecycleNode):
    """A subclass ends its `__init__` with `autostart`, and works only while it is `active`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        meaning = "Configure and activate at once, with no lifecycle manager"
        declare(self, "autostart", True, meaning, read_only=False)
        self.active = False
        self._failure = ""

    def load(self) -> None:
        """For `configure`: do what is slow. A `UserError` leaves the node unconfigured."""

    def unload(self) -> None:
        """For `cleanup`."""

    def interrupt(self) -> None:
        """For `deactivate` and `shutdown`: end the work under way."""

    def autostart(self) -> None:
        if self.get_parameter("autostart").value:
            if self.trigger_configure() != TransitionCallbackReturn.SUCCESS:
                raise UserError(self._failure or "the node could not be configured")
            self.trigger_activate()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self.load()
        except UserError as error:
            self._failure = str(error)
            if not self.get_parameter("autostart").value:
                self.get_logger().error(self._failure)
            return TransitionCallbackReturn.FAILURE
        return super().on_configure(state)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = True
        self.get_logger().info("Ready for goals.")
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = False
        self.interrupt()
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.unload()
        return super().on_cleanup(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = False
        self.interrupt()
        return super().on_shutdown(state)
