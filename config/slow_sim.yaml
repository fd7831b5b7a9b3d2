# Added for habitat-sim and SoundSpaces, where a move that ends an episode may load a large scene.
/**/agent:
  ros__parameters:
    sensor_timeout: 600.0
    step_timeout: 600.0
