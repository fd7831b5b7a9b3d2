"""The operator's console: a node, and the web page that it serves."""


def main() -> None:
    # The bring-up imports `address`, and must not need ROS for that.
    from avlen_ros.console.node import Console
    from avlen_ros.running import run

    run(Console)
