# The agent node, in simulation and on a robot. docs/ros.md describes each parameter.
/**/agent:
  ros__parameters:
    autostart: true
    sensor_timeout: 10.0
    answer_timeout: 30.0
    instruction_horizon: 3
