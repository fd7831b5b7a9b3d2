# The recipe of the shipped `paper` weights. It changes paper.yaml for a CPU: narrower layers,
# strided stems, MiniLM in CLIP's place, and imitation in the place of most of PPO.
format: 2
text_encoder: sentence-transformers/all-MiniLM-L6-v2
sizes:
  encoders: {widths: [16, 32, 64], groups: 4, stride: 4}
  locator: {widths: [16, 32, 64], groups: 4, stride: 3}
  classifier: {widths: [24, 48, 64]}
  transformer: {width: 96, heads: 4}
  navigator: {memory: 24, query: both, temperature: 0.5, stop_penalty: 2.25, revisit_penalty: 1.5}
  follower: {shares_encoders: true}
stages:
  # The oracle comes with --from shipped.
  segmenter: {budget: 0}
  speaker: {budget: 0}
  category: {budget: 160_000, batch: 64, fresh: 16, learning_rate: 3.0e-3, schedule: trapezoid}
  location: &supervised
    budget: 840_000
    batch: 64
    fresh: 16
    learning_rate: 2.0e-3
    schedule: trapezoid
    grad_norm: 2.0
  encoders:
    <<: *supervised
    budget: 3_900_000
    replay: 50_000
    weight_decay: 0.02
    sight_weight: 40.0
    floor_weight: 4.0
    segmentation_weight: 1.0
  # The encoders stay as that stage left them, which makes πg's steps cheap.
  ppo: {budget: 0}
  imitation-memory:
    budget: 900_000
    learning_rate: 1.0e-3
    schedule: trapezoid
    weight_decay: 0.05
    batch: 64
    replay: 100_000
    environments: 24
    step_limit: 60
    teacher_until: 0.05
    teacher_share: 0.3
  ppo-memory: {budget: 0}
  follower: {budget: 0}
  follower-rollouts:
    budget: 96_000
    learning_rate: 1.0e-3
    schedule: trapezoid
    grad_norm: 2.0
    environments: 16
    fresh: 16
    batch: 48
    step_limit: 70
    asking_chance: 0.4
  asker-imitation:
    budget: 72_000
    learning_rate: 5.0e-4
    schedule: trapezoid
    environments: 24
    step_limit: 100
  asker: {budget: 0}
  asker-memory: {budget: 0}
