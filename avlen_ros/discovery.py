"""Environment variables that set how a simulation's nodes find each other over DDS."""

from __future__ import annotations

from collections.abc import Mapping

from avlen_ros.share import share_folder

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_PROFILES = "FASTRTPS_DEFAULT_PROFILES_FILE"
_PROFILES_SINCE_FAST_DDS_3 = "FASTDDS_DEFAULT_PROFILES_FILE"


def simulation_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add to `environment` for a simulation. A real robot gets none of it."""
    return local_discovery(environment) | patient_replies(environment)


def local_discovery(environment: Mapping[str, str]) -> dict[str, str]:
    """Variables that keep DDS on this machine, unless the user has chosen a range."""
    humble = environment.get("ROS_DISTRO") == "humble"
    name, value = ("ROS_LOCALHOST_ONLY", "1") if humble else (_RANGE, "LOCALHOST")
    # Sourcing ROS sets its default, so that value does not count as a choice.
    chosen = environment.get(name, "") not in ("", "0", "SUBNET")
    return {} if chosen or environment.get("AVLEN_KEEP_DISCOVERY") == "1" else {name: value}


def patient_replies(environment: Mapping[str, str]) -> dict[str, str]:
    """Variables that load the simulation's Fast DDS profiles, unless the user has their own."""
    if environment.get(_PROFILES) or environment.get(_PROFILES_SINCE_FAST_DDS_3):
        return {}
    file = str(share_folder() / "config" / "fastdds_sim.xml")
    return dict.fromkeys((_PROFILES, _PROFILES_SINCE_FAST_DDS_3), file)
