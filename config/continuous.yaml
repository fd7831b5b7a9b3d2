# What a simulated robot on wheels adds to sim.yaml.
/**/motion:
  ros__parameters:
    use_sim_time: true

/**/sim_bridge:
  ros__parameters:
    time_scale: 4.0
