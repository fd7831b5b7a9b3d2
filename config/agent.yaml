# The agent node, in simulation and on a robot. docs/ros.md describes each parameter.
/**/agent:
  ros__parameters:
    autostart: true
    camera_height: 1.25
    camera_pitch: 0.0
    microphone_spacing: 0.0
    sensor_timeout: 10.0
    step_timeout: 30.0
    answer_timeout: 30.0
    instruction_horizon: 3
