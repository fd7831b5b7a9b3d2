# What simulation adds to agent.yaml.
/**/agent:
  ros__parameters:
    use_sim_time: true

/**/sim_bridge:
  ros__parameters:
    step_seconds: 0.0
    repeat_seconds: 0.2
