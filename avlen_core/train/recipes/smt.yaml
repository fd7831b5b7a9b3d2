# The scene memory transformer (Fang et al., CVPR 2019) with audio: SAVi without the goal descriptor.
format: 2
extends: savi
sizes:
  navigator: {query: observation, stop_penalty: 1.5}
stages:
  category: {budget: 0}
  location: {budget: 0}
